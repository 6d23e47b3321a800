package org.braidmpi.btl.openib.verbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The binding against the real header and library. Neither needs a device. */
class NativeVerbsTest {
    /** Members that lie inside another; each of the rest is its constant in lower case. */
    private static final Map<String, String> PATHS = Map.of(
            "context\\.(?!async)", "context.ops.",
            "srq_init_attr\\.", "srq_init_attr.attr.",
            "qp_init_attr\\.max", "qp_init_attr.cap.max",
            "^ah_attr\\.(?=dgid|sgid|hop|traffic)", "ah_attr.grh.",
            "send_wr\\.(?=remote_addr|rkey)", "send_wr.wr.rdma.");

    @Test
    @Tag(Lab.TAG)
    void everyOffsetAndConstantIsThatOfTheHeader(@TempDir Path folder) throws Exception {
        Lab.requireProgram("gcc");
        Lab.require(Files.exists(Path.of("/usr/include/infiniband/verbs.h")), "needs the package libibverbs-dev");
        Map<String, Integer> claims = new TreeMap<>();
        for (Class<?> struct : Layout.class.getClasses()) {
            String name =
                    struct.getSimpleName().replaceAll("(?<=.)[A-Z]", "_$0").toLowerCase(Locale.ROOT);
            for (Field field : struct.getFields()) {
                claims.put(expression(name, field.getName().toLowerCase(Locale.ROOT)), field.getInt(null));
            }
        }
        for (Field field : Codes.class.getFields()) {
            claims.put("IBV_" + field.getName(), field.getInt(null));
        }
        // Debian's header is older than the last.
        for (EventType type : EnumSet.complementOf(EnumSet.of(EventType.DEVICE_SPEED_CHANGE))) {
            claims.put("IBV_EVENT_" + type.name(), type.ordinal());
        }
        for (Field field : NativeFailure.class.getFields()) {
            claims.put(field.getName().startsWith("E") ? field.getName() : "0", field.getInt(null));
        }
        assertTrue(claims.size() > 150, "only " + claims.size() + " claims were found");
        StringBuilder source =
                new StringBuilder("#include <errno.h>\n#include <stddef.h>\n#include <infiniband/verbs.h>\n");
        claims.forEach((claim, value) ->
                source.append("_Static_assert(%s == %d, \"%1$s is not %2$d\");\n".formatted(claim, value)));
        Path file = Files.writeString(folder.resolve("layout.c"), source);
        Process gcc = new ProcessBuilder("gcc", "-fsyntax-only", file.toString())
                .redirectErrorStream(true)
                .start();
        String complaints = new String(gcc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, gcc.waitFor(), complaints);
    }

    private static String expression(String struct, String member) {
        if (member.equals("size")) {
            return "sizeof(struct ibv_" + struct + ")";
        }
        String path = struct + "." + member;
        for (Map.Entry<String, String> rule : PATHS.entrySet()) {
            path = path.replaceFirst(rule.getKey(), rule.getValue());
        }
        // The header has macros with the names of some members of the function table, but only for calls.
        return "offsetof(struct ibv_" + path.replaceFirst("\\.", ", ") + ")";
    }

    @Test
    @Tag(Lab.TAG)
    void theRealLibraryLoadsAndDirectBuffersHaveAddresses() throws Exception {
        Lab.requireProgram("ibv_devinfo");
        Verbs verbs = NativeVerbs.load();
        ByteBuffer buffer =
                ByteBuffer.allocateDirect(64).order(ByteOrder.nativeOrder()).putLong(16, 42);
        long address = verbs.addressOf(buffer);
        assertEquals(42, verbs.readLong(address + 16));
        assertEquals(
                address + 16,
                verbs.addressOf(buffer.slice(16, 32).asDoubleBuffer().position(1)));
        assertEquals(address, verbs.addressOf(buffer.asReadOnlyBuffer()));
        NativeFailure failure = assertThrows(NativeFailure.class, () -> verbs.waiter(-1, -1));
        assertEquals("fcntl(fd=-1, O_NONBLOCK) failed: error (errno 9)", failure.getMessage());
    }

    @Test
    @Tag(Lab.TAG)
    void aMissingLibraryOrFunctionIsAReason() {
        Lab.requireProgram("ibv_devinfo");
        String noLibrary = assertThrows(Unavailable.class, () -> new NativeVerbs("libabsent.so.1"))
                .reason();
        assertTrue(noLibrary.startsWith("libabsent.so.1 cannot be loaded; install rdma-core"), noLibrary);
        String noFunction = assertThrows(Unavailable.class, () -> new NativeVerbs("libm.so.6"))
                .reason();
        assertTrue(noFunction.startsWith("libm.so.6 has no function ibv_"), noFunction);
    }
}
