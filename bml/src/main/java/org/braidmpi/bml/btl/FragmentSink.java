package org.braidmpi.bml.btl;

import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** Where a transport hands up what has arrived. */
public interface FragmentSink {
    /**
     * The region is valid during the call only, and {@code offset} should be a multiple of 8. The call always takes the
     * fragment, and may send.
     */
    void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length);

    /** Who takes fragments of this kind in parts, if anyone does. */
    default @Nullable PartSink partsFor(int kind) {
        return null;
    }

    /** Comes just before the last part of a fragment. */
    default void deliveredInParts(int peer, int kind) {}
}
