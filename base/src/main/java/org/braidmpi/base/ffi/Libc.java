package org.braidmpi.base.ffi;

import java.util.Objects;
import org.braidmpi.base.error.Unavailable;
import org.jspecify.annotations.Nullable;

/** The functions of Linux's C library that go with the use of other libraries. */
public final class Libc {
    /** Call {@link #require} first, which turns a failure to load into a reason. */
    public static final Libc INSTANCE = new Libc();

    private static final int POLLIN = 1;

    private volatile @Nullable NativeLibrary library;

    private Libc() {}

    public static void require() throws Unavailable {
        INSTANCE.library = NativeLibrary.load("libc.so.6", "this needs Linux");
    }

    long call(String function, long... arguments) {
        NativeLibrary loaded = Objects.requireNonNull(library);
        return loaded.call(loaded.find(function), arguments);
    }

    /** Zeroed, and fit for a library to free. */
    public long allocate(int bytes) {
        long block = call("calloc", 1, Math.max(1, bytes));
        if (block == 0) {
            throw new OutOfMemoryError("calloc of " + bytes + " bytes failed");
        }
        return block;
    }

    public void free(long block) {
        call("free", block);
    }

    /** Unless it is set. Only native code sees it: Java's own copy of the variables never changes. */
    public void offerVariable(String name, String value) {
        try (Arena arena = new Arena()) {
            call("setenv", arena.copyOf(name), arena.copyOf(value), 0);
        }
    }

    public void removeVariable(String name) {
        try (Arena arena = new Arena()) {
            call("unsetenv", arena.copyOf(name));
        }
    }

    /** Blocks for at most so long. Returns whether the descriptor is readable. */
    public boolean awaitReadable(int descriptor, int millis) {
        try (Arena arena = new Arena()) {
            long pollFd = arena.allocate(Long.BYTES);
            NativeMemory.putInt(pollFd, descriptor);
            NativeMemory.putShort(pollFd + Integer.BYTES, POLLIN);
            return (int) call("poll", pollFd, 1, millis) > 0;
        }
    }
}
