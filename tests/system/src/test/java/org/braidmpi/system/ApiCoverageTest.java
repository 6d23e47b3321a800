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
import org.junit.jupiter.api.Test;

/** Reads the compiled tests of the dialect and of whole jobs, and fails if they leave a public method out. */
class ApiCoverageTest {
    private static final Path DIALECT = Lab.checkout().resolve("api/mpi/target");
    private static final Pattern REFERENCE = Pattern.compile("Methodref .*// mpi/([\\w$]+)\\.(\\w+:\\S+)");

    @Test
    void aTestCallsEveryPublicMethod() throws Exception {
        Set<String> uncalled = new TreeSet<>();
        Set<String> declared = new HashSet<>();
        for (String file : classFiles(DIALECT.resolve("classes/mpi"))) {
            Class<?> type = Class.forName(
                    "mpi." + Path.of(file).getFileName().toString().replace(".class", ""));
            for (Method method : type.getDeclaredMethods()) {
                if (Modifier.isPublic(type.getModifiers() & method.getModifiers()) && !method.isSynthetic()) {
                    declared.add(type.getName() + "." + method.getName() + ":"
                            + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                                    .toMethodDescriptorString());
                }
            }
        }
        assertTrue(declared.size() > 500, declared.size() + " methods were found");
        uncalled.addAll(declared);
        Matcher call =
                REFERENCE.matcher(constantPools(Path.of("../api/target/test-classes"), Path.of("target/test-classes")));
        while (call.find()) {
            for (Class<?> type = owner(call.group(1)); type != null; type = type.getSuperclass()) {
                String name = type.getName() + "." + call.group(2);
                if (declared.contains(name)) {
                    uncalled.remove(name);
                    break;
                }
            }
        }
        assertTrue(uncalled.isEmpty(), "no test calls\n" + String.join("\n", uncalled));
    }

    /** Null for a class of the dialect's tests. */
    private static Class<?> owner(String name) throws ClassNotFoundException {
        return Files.exists(DIALECT.resolve("classes/mpi/" + name + ".class")) ? Class.forName("mpi." + name) : null;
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
