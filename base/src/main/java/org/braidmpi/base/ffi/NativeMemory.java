package org.braidmpi.base.ffi;

import com.kenai.jffi.MemoryIO;
import java.nio.Buffer;
import java.nio.charset.StandardCharsets;

/** The fields of structs that a C library owns. A wrong address ends the JVM. */
public final class NativeMemory {
    private static final MemoryIO IO = MemoryIO.getInstance();

    private NativeMemory() {}

    /** The address of element 0 of a direct buffer, or 0 if it has none. */
    public static long addressOf(Buffer buffer) {
        return IO.getDirectBufferAddress(buffer);
    }

    public static short getShort(long address) {
        return IO.getShort(address);
    }

    public static int getInt(long address) {
        return IO.getInt(address);
    }

    public static long getLong(long address) {
        return IO.getLong(address);
    }

    public static byte[] getBytes(long address, int length) {
        byte[] bytes = new byte[length];
        if (length > 0) {
            IO.getByteArray(address, bytes, 0, length);
        }
        return bytes;
    }

    /** Empty for NULL. */
    public static String getText(long address) {
        return address == 0 ? "" : new String(IO.getZeroTerminatedByteArray(address), StandardCharsets.UTF_8);
    }

    public static void putShort(long address, int value) {
        IO.putShort(address, (short) value);
    }

    public static void putInt(long address, int value) {
        IO.putInt(address, value);
    }

    public static void putLong(long address, long value) {
        IO.putLong(address, value);
    }

    public static void putBytes(long address, byte[] bytes) {
        IO.putByteArray(address, bytes, 0, bytes.length);
    }
}
