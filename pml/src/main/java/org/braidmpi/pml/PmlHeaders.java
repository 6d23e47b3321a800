package org.braidmpi.pml;

import org.braidmpi.bml.btl.Protocol;

/**
 * The fragments of the point-to-point protocol. A message is an envelope, a head that follows it at once and is paid
 * for with credit, and a rest that waits until the receiver has matched it.
 *
 * <pre>
 * kind       h0           h1           h2              payload
 * EAGER      context      key          length          the start of the head, which is the whole message
 * RTS        context      key          id and length   the start of the head, whose length is in the kind's spare bits
 * EXPOSED    context      key          id and length   an address and a key for a get; there is no head
 * HELP       send id      receive id   length          an address and a key, for a put of the second half
 * HELPED     receive id   1, or 0 if the put failed
 * MORE                                                 more of the latest head
 * CTS        send id      receive id   end             (send the rest up to this offset, which may be none)
 * DATA       receive id   offset                       part of the rest, in any order
 * CREDIT     bytes
 * CANCEL     context      key          send id
 * CANCELLED  send id
 * STAMP      stamp                                     (under --check: the next message's types; see also MessageLog)
 * </pre>
 */
final class PmlHeaders {
    static final int EAGER = Protocol.POINT_TO_POINT;
    static final int RTS = Protocol.POINT_TO_POINT | 1 << Protocol.TYPE_SHIFT;
    static final int EXPOSED = Protocol.POINT_TO_POINT | 2 << Protocol.TYPE_SHIFT;
    static final int MORE = Protocol.POINT_TO_POINT | 3 << Protocol.TYPE_SHIFT;
    static final int CTS = Protocol.POINT_TO_POINT | 4 << Protocol.TYPE_SHIFT;
    static final int DATA = Protocol.POINT_TO_POINT | 5 << Protocol.TYPE_SHIFT;
    static final int CREDIT = Protocol.POINT_TO_POINT | 6 << Protocol.TYPE_SHIFT;
    static final int CANCEL = Protocol.POINT_TO_POINT | 7 << Protocol.TYPE_SHIFT;
    static final int CANCELLED = Protocol.POINT_TO_POINT | 8 << Protocol.TYPE_SHIFT;

    static final int STAMP = Protocol.POINT_TO_POINT | 9 << Protocol.TYPE_SHIFT;

    static final int HELP = Protocol.POINT_TO_POINT | 10 << Protocol.TYPE_SHIFT;
    static final int HELPED = Protocol.POINT_TO_POINT | 11 << Protocol.TYPE_SHIFT;

    /** The sender has nothing else to do, and may be asked for help. */
    static final int EXPOSED_WAITING = EXPOSED | 1 << Protocol.SPARE_SHIFT;

    static final int EXPOSED_BYTES = 16;
    static final int NO_ID = -1;
    static final int LONGEST_HEAD = 8 << 20;

    private static final int LENGTH_BITS = 38;
    static final long LONGEST_MESSAGE = (1L << LENGTH_BITS) - 1;
    static final int MOST_IDS = 1 << (Long.SIZE - LENGTH_BITS);

    /** What a message costs beside its payload, so that empty ones are bounded too. */
    static final int ENVELOPE_CREDIT = 64;

    private PmlHeaders() {}

    static long idAndLength(int id, long length) {
        return (long) id << LENGTH_BITS | length;
    }

    static int id(long idAndLength) {
        return (int) (idAndLength >>> LENGTH_BITS);
    }

    static long length(long idAndLength) {
        return idAndLength & LONGEST_MESSAGE;
    }
}
