package org.braidmpi.system.rules;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.launcher.jvm.CompilerHints;
import org.junit.jupiter.api.Test;

/** The JVM ignores a hint that names nothing, so a renamed method would lose its hint in silence. */
class CompilerHintsTest {
    @Test
    void everyHintNamesAMethod() throws ClassNotFoundException {
        for (String line : CompilerHints.METHODS.lines().toList()) {
            List<String> words = List.of(line.split(" "));
            Class<?> type = Class.forName(
                    "org.braidmpi." + words.get(0).replace('/', '.'),
                    false,
                    getClass().getClassLoader());
            List<String> methods = Arrays.stream(type.getDeclaredMethods())
                    .map(Method::getName)
                    .toList();
            assertTrue(methods.containsAll(words.subList(1, words.size())), line);
        }
    }
}
