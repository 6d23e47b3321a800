package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads the compiled tests of the APIs and of whole jobs, and fails if they leave a public method out. */
class ApiCoverageTest {
    @ParameterizedTest
    @CsvSource({"mpi, mpi, 500", "typed, org/braidmpi, 140"})
    void aTestCallsEveryPublicMethod(String module, String folder, int atLeast) throws Exception {
        Path classes = Lab.checkout().resolve("api/" + module + "/target/classes/" + folder);
        String prefix = folder.replace('/', '.') + ".";
        Set<String> uncalled = new TreeSet<>();
        Set<String> declared = new HashSet<>();
        for (String file : classes.toFile().list((unused, name) -> name.endsWith(".class"))) {
            Class<?> type = Class.forName(prefix + file.replace(".class", ""));
            for (Method method : type.getDeclaredMethods()) {
                if (Modifier.isPublic(type.getModifiers() & method.getModifiers())
                        && !method.isSynthetic()
                        && !isImplied(method)) {
                    declared.add(type.getName() + "." + method.getName() + ":"
                            + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                                    .toMethodDescriptorString());
                }
            }
        }
        assertTrue(declared.size() > atLeast, declared.size() + " methods were found");
        uncalled.addAll(declared);
        Matcher call = Pattern.compile("Methodref .*// " + folder + "/([\\w$]+)\\.(\\w+:\\S+)")
                .matcher(constantPools(Path.of("../api/target/test-classes"), Path.of("target/test-classes")));
        while (call.find()) {
            Class<?> owner = Files.exists(classes.resolve(call.group(1) + ".class"))
                    ? Class.forName(prefix + call.group(1))
                    : null;
            for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
                String name = type.getName() + "." + call.group(2);
                if (declared.contains(name)) {
                    uncalled.remove(name);
                    break;
                }
            }
        }
        assertTrue(uncalled.isEmpty(), "no test calls\n" + String.join("\n", uncalled));
    }

    /** What the compiler writes for a record or an enum, and what the program's own lambdas implement. */
    private static boolean isImplied(Method method) {
        Class<?> type = method.getDeclaringClass();
        return type.isEnum()
                || (type.isRecord() && Modifier.isFinal(method.getModifiers()))
                || (type.isInterface() && Modifier.isAbstract(method.getModifiers()));
    }

    private static String constantPools(Path... folders) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-v"));
        for (Path folder : folders) {
            arguments.addAll(classFiles(folder));
        }
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        assertEquals(0, ToolProvider.findFirst("javap").orElseThrow().run(out, out, arguments.toArray(new String[0])));
        return text.toString();
    }

    private static List<String> classFiles(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.map(Path::toString)
                    .filter(name -> name.endsWith(".class") && !name.contains("package-info"))
                    .toList();
        }
    }
}
