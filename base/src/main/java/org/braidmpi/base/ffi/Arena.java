package org.braidmpi.base.ffi;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Zeroed memory for the arguments of some calls, all of which is freed together. */
public final class Arena implements AutoCloseable {
    private final List<Long> blocks = new ArrayList<>();

    public long allocate(int bytes) {
        long block = Libc.INSTANCE.allocate(bytes);
        blocks.add(block);
        return block;
    }

    /** A zero follows the bytes. */
    public long copyOf(byte[] bytes) {
        long block = allocate(bytes.length + 1);
        NativeMemory.putBytes(block, bytes);
        return block;
    }

    public long copyOf(String text) {
        return copyOf(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Words of 64 bits, one after the other. */
    public long words(long... words) {
        long block = allocate(words.length * Long.BYTES);
        for (int i = 0; i < words.length; i++) {
            NativeMemory.putLong(block + (long) i * Long.BYTES, words[i]);
        }
        return block;
    }

    @Override
    public void close() {
        for (long block : blocks) {
            Libc.INSTANCE.free(block);
        }
        blocks.clear();
    }
}
