package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.braidmpi.testing.Signatures;
import org.junit.jupiter.api.Test;

/** Holds package mpi against Open MPI's bindings, so that sources compile and class files link. */
class SignaturesTest {
    @Test
    void noMemberOfOpenMpiIsMissing() throws Exception {
        List<String> missing = new ArrayList<>();
        Set<String> present = Set.of();
        String owner = "";
        int checked = 0;
        try (InputStream list = SignaturesTest.class.getResourceAsStream("open-mpi-signatures.txt")) {
            for (String line : new String(list.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
                if (line.matches("(final |abstract )?(class|interface) .*")) {
                    owner = line.replaceAll(".*(class|interface) (\\S+).*", "$2");
                    Class<?> type = Class.forName("mpi." + owner.replace('.', '$'));
                    checkHeader(line, type);
                    present = members(type);
                } else if (line.startsWith("  ")) {
                    for (String member : expand(line.trim())) {
                        checked++;
                        if (!present.contains(member)) {
                            missing.add(owner + ": " + member);
                        }
                    }
                }
            }
        }
        assertEquals(List.of(), missing);
        assertTrue(checked > 600, checked + " members were checked");
    }

    @Test
    void constantsAreNotEmbeddedInPrograms() {
        java.io.StringWriter out = new java.io.StringWriter();
        java.io.PrintWriter to = new java.io.PrintWriter(out);
        java.util.spi.ToolProvider.findFirst("javap")
                .orElseThrow()
                .run(to, to, "-constants", MPI.class.getResource("MPI.class").toString());
        assertTrue(out.toString().contains("ANY_SOURCE;") && !out.toString().contains("="), out.toString());
        assertArrayEquals(new int[] {-1, -2, -4, -32766, 6, 15, 53, 92}, new int[] {
            MPI.ANY_TAG,
            MPI.PROC_NULL,
            MPI.ROOT,
            MPI.UNDEFINED,
            MPI.ERR_RANK,
            MPI.ERR_TRUNCATE,
            MPI.ERR_WIN,
            MPI.ERR_LASTCODE
        });
    }

    private static void checkHeader(String line, Class<?> type) {
        assertTrue(Modifier.isPublic(type.getModifiers()), line);
        assertEquals(line.startsWith("final"), Modifier.isFinal(type.getModifiers()), line);
        assertEquals(line.startsWith("interface"), type.isInterface(), line);
        String[] words = line.split("[ ,]");
        int at = List.of(words).indexOf("extends");
        if (at >= 0) {
            assertEquals(words[at + 1], Signatures.name(type.getSuperclass()));
        } else if (line.contains("implements")) {
            List<String> wanted = List.of(line.replaceAll(".*implements ", "").split(","));
            assertTrue(
                    Arrays.stream(type.getInterfaces())
                            .map(Signatures::name)
                            .toList()
                            .containsAll(wanted),
                    line);
        }
    }

    /** One entry for each field of a line, and methods with their type variables erased. */
    private static List<String> expand(String line) {
        if (line.contains("(")) {
            return List.of(line.replaceAll("<.*> [TD] ", "Struct.Data ").replace("(S,", "(Struct,"));
        }
        String[] words = line.split(" ", 4);
        return Arrays.stream(words[3].split(", "))
                .map(field -> "static final " + words[2] + " " + field)
                .toList();
    }

    private static Set<String> members(Class<?> type) throws IllegalAccessException {
        Set<String> members = new HashSet<>(Signatures.declaredBy(type));
        for (Field field : type.getFields()) {
            members.add(Signatures.of(field));
            members.add(Signatures.of(field) + " = " + field.get(null));
        }
        return members;
    }
}
