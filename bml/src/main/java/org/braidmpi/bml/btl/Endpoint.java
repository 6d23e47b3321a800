package org.braidmpi.bml.btl;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * One reliable, ordered link to a peer. It connects on first use and refuses sends until then. A fragment is a kind,
 * three header words and a payload; the transport looks at none of them.
 */
public abstract class Endpoint {
    /** What {@link #send} returns when it took nothing. */
    public static final int REFUSED = -1;

    /** A payload up to this size is never split. */
    public static final int WHOLE_BYTES = 256;

    /** A split payload is cut at a multiple of this, so that no element of a basic type is cut. */
    public static final int SPLIT_ALIGNMENT = 16;

    /** The eager limit of the MPJ dialect, and the highest by default: a payload up to this size may be eager. */
    public static final int LONGEST_EAGER = 128 << 10;

    /**
     * Sends one fragment with the next bytes of {@code data}: all {@code length} of them, or as many as suit the link,
     * but at least {@link #WHOLE_BYTES}. It may be called from inside {@link BtlContext#deliver}, and never delivers.
     *
     * @return the number of bytes taken and copied, or {@link #REFUSED} with the cursor unmoved
     * @throws MpiError if the transport is closed
     */
    public abstract int send(int kind, long h0, long h1, long h2, Cursor data, int length);

    /**
     * Packed bytes of the payload that {@link #send} has just taken, for a caller that would rather not pack them
     * again. Returns false, having copied nothing, if the transport has no such copy.
     */
    public boolean copyLastPayload(int from, Region to, int offset, int length) {
        return false;
    }

    /**
     * This endpoint, though perhaps not the first of its peer's, carries the ordered fragments, eager ones among them.
     */
    public void carryOrder() {}

    /** Whether all that was taken will reach the peer even if this rank makes no more calls. */
    public boolean flushed() {
        return true;
    }

    /**
     * The cheapest look at this one link, for a rank that waits for this peer. Returns how many things happened. It
     * should stop after one fragment where it can, because the next may have no receive yet.
     */
    public abstract int poll();

    /** Whether the peer can map this rank's shared segments, and {@link #nudge} wakes it. */
    public boolean sharesMemory() {
        return false;
    }

    /**
     * Wakes the peer if it sleeps. For a caller that has just written to memory that the peer polls; only a link
     * through shared memory does anything.
     */
    public void nudge() {}

    /** Direct access to the peer's memory, if the link has it. */
    public @Nullable Rdma rdma() {
        return null;
    }
}
