package org.braidmpi.base.ffi;

/**
 * Undoes what a library does to the JVM's signal handlers. A null pointer in compiled Java code is a SIGSEGV that the
 * JVM expects to get, so a library that takes the signal for its crash reports ends the program at the next one.
 */
public final class SignalHandlers {
    /** INT, ILL, ABRT, BUS, FPE, SEGV, USR2 and TERM. */
    private static final int[] SIGNALS = {2, 4, 6, 7, 8, 11, 12, 15};

    /** More than a {@code struct sigaction} has. Its first word is the handler. */
    private static final int ACTION_BYTES = 256;

    /** Calls of a library. */
    public interface Calls<T, E extends Exception> {
        T make() throws E;
    }

    private SignalHandlers() {}

    /** One thread at a time, lest a second note the library's handlers as the JVM's. */
    public static synchronized <T, E extends Exception> T keep(Calls<T, E> calls) throws E {
        try (Arena arena = new Arena()) {
            long[] saved = new long[SIGNALS.length];
            for (int i = 0; i < SIGNALS.length; i++) {
                saved[i] = arena.allocate(ACTION_BYTES);
                Libc.INSTANCE.call("sigaction", SIGNALS[i], 0, saved[i]);
            }
            long present = arena.allocate(ACTION_BYTES);
            try {
                return calls.make();
            } finally {
                for (int i = 0; i < SIGNALS.length; i++) {
                    Libc.INSTANCE.call("sigaction", SIGNALS[i], 0, present);
                    if (NativeMemory.getLong(present) != NativeMemory.getLong(saved[i])) {
                        Libc.INSTANCE.call("sigaction", SIGNALS[i], saved[i], 0);
                    }
                }
            }
        }
    }
}
