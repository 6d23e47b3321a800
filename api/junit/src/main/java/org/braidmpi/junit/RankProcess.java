package org.braidmpi.junit;

import java.io.File;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** The main class of a rank that is a process. Not for users. */
final class RankProcess {
    static final String FAILED_ASSUMPTION = "assumption";

    private RankProcess() {}

    /** The job's folder, the class, the method, and then a type and "=value" for each parameter. */
    public static void main(String[] words) throws Exception {
        Class<?> testClass = Class.forName(words[1]);
        Class<?>[] types = new Class<?>[(words.length - 3) / 2];
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = Class.forName(words[3 + 2 * i]);
            String text = words[4 + 2 * i].substring(1);
            arguments[i] = types[i] == Path.class ? Path.of(text) : types[i] == File.class ? new File(text) : text;
        }
        Object instance = ReflectionSupport.newInstance(testClass);
        try {
            callEach(instance, BeforeAll.class, HierarchyTraversalMode.TOP_DOWN);
            callEach(instance, BeforeEach.class, HierarchyTraversalMode.TOP_DOWN);
            RankBody.run(
                    instance,
                    ReflectionSupport.findMethod(testClass, words[2], types).orElseThrow(),
                    arguments);
        } catch (TestAbortedException e) {
            Files.writeString(Path.of(words[0], FAILED_ASSUMPTION), String.valueOf(e.getMessage()));
            throw e;
        }
        callEach(instance, AfterEach.class, HierarchyTraversalMode.BOTTOM_UP);
        callEach(instance, AfterAll.class, HierarchyTraversalMode.BOTTOM_UP);
        // A thread that the test left running must not keep the job alive.
        System.exit(0);
    }

    private static void callEach(
            Object instance, Class<? extends Annotation> annotation, HierarchyTraversalMode order) {
        for (Method method : AnnotationSupport.findAnnotatedMethods(instance.getClass(), annotation, order)) {
            if (method.getParameterCount() == 0) {
                ReflectionSupport.invokeMethod(method, instance);
            }
        }
    }
}
