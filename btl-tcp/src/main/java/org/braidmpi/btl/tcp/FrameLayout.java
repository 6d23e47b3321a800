package org.braidmpi.btl.tcp;

import org.braidmpi.datatype.memory.Region;

/**
 * A fragment on the wire, in native byte order. The padding keeps every payload aligned in the reader's buffer.
 *
 * <pre>
 * 0        4      8    16   24   32
 * | length | kind | h0 | h1 | h2 | payload, padded to a multiple of 8 |
 * </pre>
 *
 * The top byte of the length holds flags.
 */
final class FrameLayout {
    static final int HEADER = 32;
    static final int KIND = 4;
    static final int H0 = 8;
    static final int H1 = 16;
    static final int H2 = 24;

    static final int MAX_PAYLOAD = 1 << 20;
    /** The most payload that is copied for one frame: more would leave the cache before the kernel has read it. */
    static final int LONGEST_COPIED = 508 << 10;

    static final int LENGTH_MASK = (1 << 24) - 1;

    /** The sender wants a receipt for this payload. */
    static final int PACED = 1 << 24;

    /** The sender's next frames may wait for TCP's acknowledgement of this one. */
    static final int IN_BURST = 2 << 24;

    /** No fragment: h0 is the sum of the paced payloads that have arrived. */
    static final int RECEIPT = 3 << 24;

    /** No fragment: the sender has finished, and the end of the stream is no failure. */
    static final int GOODBYE = 4 << 24;

    private FrameLayout() {}

    static int size(int payload) {
        return HEADER + ((payload + 7) & -8);
    }

    static void putHeader(Region to, int at, int lengthAndFlags, int kind, long h0, long h1, long h2) {
        to.putInt(at, lengthAndFlags);
        to.putInt(at + KIND, kind);
        to.putLong(at + H0, h0);
        to.putLong(at + H1, h1);
        to.putLong(at + H2, h2);
    }
}
