package org.braidmpi.bml.btl;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** Reads and writes of a peer's memory that need no help from the peer's processor. */
public interface Rdma {
    /** Local memory that a peer may name by address and key until it is closed. */
    interface Exposure extends AutoCloseable {
        /** The address of the first exposed byte; later bytes follow it. */
        long address();

        long key();

        @Override
        void close();
    }

    /** Told once, during progress or the call that started it, that a transfer is over. A put has then arrived. */
    interface Listener {
        void onTransferred(@Nullable MpiError failure);
    }

    /** The smallest message for which a get beats sending copies. */
    long threshold();

    /** Whether a transfer is a copy by the caller's own processor, so that two ranks together are faster than one. */
    default boolean usesProcessor() {
        return false;
    }

    /**
     * Exposes all the bytes of the cursor, or returns null if they must be copied: an array, or no room to register.
     */
    @Nullable
    Exposure expose(Cursor data, boolean writable);

    /**
     * Starts to read {@code length} bytes into the next bytes of any cursor, which is the transport's until the
     * listener is told. Returns false if it cannot start now; the rank is woken when it is worth trying again.
     */
    boolean get(long address, long key, Cursor into, long length, Listener listener);

    /** As {@link #get}, in the other direction. */
    boolean put(long address, long key, Cursor from, long length, Listener listener);
}
