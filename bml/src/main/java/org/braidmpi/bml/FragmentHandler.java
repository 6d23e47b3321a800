package org.braidmpi.bml;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** Takes the fragments of one {@link Protocol}. */
public interface FragmentHandler {
    /** The region is valid during the call only. The call must take the fragment; it may send, but not wait. */
    void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length);

    /** Null if it takes only whole fragments. */
    default @Nullable PartSink parts() {
        return null;
    }

    /**
     * In a job that outlives its ranks: the peer will never act again, and nothing more of it arrives.
     *
     * @param died false for a process of another job that has finalized
     */
    default void onGone(int peer, MpiError cause, boolean died) {}

    /** As {@link Btl#forget}. */
    default void forget(int peer) {}
}
