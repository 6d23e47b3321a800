package org.braidmpi.datatype.pack;

import org.jspecify.annotations.Nullable;

/** A receive buffer that takes the length of its message. */
public interface GrowingBuffer {
    /** The longest array that every JVM can make. */
    int LONGEST = Integer.MAX_VALUE - 8;

    /** Drops what it holds, and returns an array of at least this length; null above {@link #LONGEST}. */
    byte @Nullable [] grow(long length);
}
