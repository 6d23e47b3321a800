package mpi;

import static mpi.Jobs.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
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
import mpjbuf.Buffer;
import mpjbuf.BufferFactory;
import org.braidmpi.testing.Signatures;
import org.junit.jupiter.api.Test;

/** Holds the dialect against MPJ Express 0.44, so that sources compile and class files link, and against its tests. */
class SignaturesTest {
    private static final Pattern HEADER = Pattern.compile("(abstract )?(class|interface) (\\S+)(?: extends (\\w+))?.*");
    private static final Pattern REFERENCE = Pattern.compile("Methodref .*// (mpi/\\w+|mpjbuf/\\w+)\\.(\\w+:\\S+)");

    @Test
    void noMemberOfMpjExpressIsMissing() throws Exception {
        List<String> missing = new ArrayList<>();
        Class<?> type = Object.class;
        int checked = 0;
        try (InputStream list = SignaturesTest.class.getResourceAsStream("mpj-signatures.txt")) {
            for (String line : new String(list.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
                Matcher header = HEADER.matcher(line);
                if (header.matches()) {
                    type = named(header.group(3));
                    assertTrue(Modifier.isPublic(type.getModifiers()) && !Modifier.isFinal(type.getModifiers()), line);
                    assertEquals(header.group(2).equals("interface"), type.isInterface(), line);
                    assertEquals(
                            header.group(1) != null || type.isInterface(),
                            Modifier.isAbstract(type.getModifiers()),
                            line);
                    assertTrue(header.group(4) == null || named(header.group(4)).isAssignableFrom(type), line);
                } else if (line.startsWith("  ")) {
                    Set<String> present = members(type);
                    for (String member : expand(line.trim(), type)) {
                        checked++;
                        if (!present.contains(member)) {
                            missing.add(type.getName() + ": " + member);
                        }
                    }
                }
            }
        }
        assertEquals(List.of(), missing);
        assertTrue(checked > 220, checked + " members were checked");
    }

    @Test
    void constantsHaveMpjExpresssValues() {
        assertArrayEquals(
                ints(-1, -2, -2, -3, 1, 2, 1, 2, 3, 4),
                ints(
                        MPI.UNDEFINED,
                        MPI.ANY_SOURCE,
                        MPI.ANY_TAG,
                        MPI.PROC_NULL,
                        MPI.GRAPH,
                        MPI.CART,
                        MPI.THREAD_SINGLE,
                        MPI.THREAD_FUNNELED,
                        MPI.THREAD_SERIALIZED,
                        MPI.THREAD_MULTIPLE));
        assertNull(MPI.GROUP_NULL);
    }

    @Test
    void aTestCallsEveryPublicMethod() throws Exception {
        Set<String> declared = new TreeSet<>();
        for (Path file : classFiles("target/classes/mpi")) {
            declared.addAll(methods(named(file.getFileName().toString().replace(".class", ""))));
        }
        declared.addAll(methods(Buffer.class));
        declared.addAll(methods(BufferFactory.class));
        declared.removeIf(name -> name.startsWith("mpjbuf.Buffer.content:"));
        assertTrue(declared.size() > 130, declared.size() + " methods were found");

        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        String[] arguments = Stream.concat(
                        Stream.of("-v"),
                        classFiles("target/test-classes/mpi").stream().map(Path::toString))
                .toArray(String[]::new);
        assertEquals(0, ToolProvider.findFirst("javap").orElseThrow().run(out, out, arguments));
        Set<String> uncalled = new TreeSet<>(declared);
        for (Matcher call = REFERENCE.matcher(text.toString()); call.find(); ) {
            Class<?> type = Class.forName(call.group(1).replace('/', '.'));
            while (type != null && !declared.contains(type.getName() + "." + call.group(2))) {
                type = type.getSuperclass();
            }
            uncalled.remove(type == null ? "" : type.getName() + "." + call.group(2));
        }
        assertEquals(Set.of(), uncalled);
    }

    private static List<Path> classFiles(String folder) throws IOException {
        try (Stream<Path> files = Files.list(Path.of(folder))) {
            return files.filter(file -> file.toString().endsWith(".class") && !file.endsWith("package-info.class"))
                    .toList();
        }
    }

    private static List<String> methods(Class<?> type) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(type.getModifiers() & method.getModifiers()))
                .filter(method -> !Modifier.isAbstract(method.getModifiers()))
                .map(method -> type.getName() + "." + method.getName() + ":"
                        + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                                .toMethodDescriptorString())
                .toList();
    }

    private static Class<?> named(String name) throws ClassNotFoundException {
        return Class.forName(
                name.equals("RuntimeException") ? "java.lang." + name : name.contains(".") ? name : "mpi." + name);
    }

    /** One entry for each member of a line. Whether an unchecked exception is declared makes no difference. */
    private static List<String> expand(String listed, Class<?> type) {
        String line = listed.replaceAll(" +\\[nt]| {3}\\(.*", "").replaceAll("int (offset|capacity)", "int");
        if (listed.contains("checked mpjbuf.BufferException")) {
            return Stream.of(line.split(", "))
                    .map(method -> method + " [mpjbuf.BufferException]")
                    .toList();
        }
        if (line.contains("(")) {
            return List.of(
                    line.startsWith(type.getSimpleName() + "(")
                            ? Signatures.name(type) + line.substring(line.indexOf('('))
                            : line);
        }
        String prefix = line.replaceAll("^((static )?(final )?\\S+ ).*", "$1");
        return Stream.of(line.substring(prefix.length()).split(", "))
                .map(field -> prefix + field)
                .toList();
    }

    private static Set<String> members(Class<?> type) throws IllegalAccessException {
        Set<String> members = new HashSet<>();
        Signatures.declaredBy(type).forEach(member -> members.add(member.replace("  [nt]", "")));
        for (Field field : type.getFields()) {
            members.add(Signatures.of(field));
            if (Modifier.isStatic(field.getModifiers())) {
                members.add(Signatures.of(field) + " = " + field.get(null));
            }
        }
        return members;
    }
}
