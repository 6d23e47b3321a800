package org.braidmpi.fuzz;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** One family of parsers. */
public interface Fuzzer {
    /** Returns if the input is taken, or refused as the parser promises. Whatever it throws is a finding. */
    void feed(byte[] input) throws Exception;

    /** Sound inputs, for the search to start from. */
    List<byte[]> samples();

    /** An input whose first byte picks one of a family's parsers. */
    static byte[] choosing(int parser, byte[] rest) {
        return ByteBuffer.allocate(1 + rest.length).put((byte) parser).put(rest).array();
    }

    static int choice(byte[] input, int parsers) {
        return input.length == 0 ? 0 : (input[0] & 0xff) % parsers;
    }

    static byte[] rest(byte[] input) {
        return Arrays.copyOfRange(input, Math.min(1, input.length), input.length);
    }

    /** Calls the static {@code decode(byte[])} of a class that is private to another package. */
    static void decode(String className, byte[] bytes) throws Exception {
        java.lang.reflect.Method decode =
                Class.forName("org.braidmpi." + className).getDeclaredMethod("decode", byte[].class);
        decode.setAccessible(true);
        try {
            decode.invoke(null, (Object) bytes);
        } catch (java.lang.reflect.InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }
}
