package org.braidmpi.junit;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Turns an {@link MpiTest} into one test for each number of ranks. */
final class MpiExtension implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), MpiTest.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        MpiTest test = RankBody.annotationOf(context.getRequiredTestMethod());
        if (test.ranks().length == 0 || IntStream.of(test.ranks()).anyMatch(ranks -> ranks < 1)) {
            throw new ExtensionConfigurationException(
                    "ranks is " + Arrays.toString(test.ranks()) + ", but must be one or more numbers from 1 up");
        }
        Map<String, String> settings = new LinkedHashMap<>();
        for (String setting : test.settings()) {
            String[] parts = setting.split("=", 2);
            if (parts.length != 2) {
                throw new ExtensionConfigurationException(
                        "settings has \"" + setting + "\", but each must be name=value");
            }
            settings.put(parts[0].strip(), parts[1].strip());
        }
        return IntStream.of(test.ranks()).mapToObj(ranks -> new JobInvocation(test, ranks, settings));
    }
}
