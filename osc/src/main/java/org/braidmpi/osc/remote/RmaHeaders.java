package org.braidmpi.osc.remote;

import java.util.Objects;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.TypeCodec;

/**
 * The fragments of {@link Protocol#REMOTE_MEMORY}. The spare bits of a request's kind name the area. All travel on the
 * ordered endpoint but DATA.
 *
 * <pre>
 * type        h0       h1        h2        payload
 * PUT         address  bytes     control   the data
 * GET         address  bytes     control
 * ACCUMULATE  address  bytes     control   one piece of the data; nothing for NO_OP
 * SWAP        address  bytes     control   the expected and the new value, 8 bytes each
 * DEFINE               bytes     control   a derived type, which later requests name by its layout code
 * MORE                                     the rest of the payload of the request before
 * FLUSH
 * LEASE       address  bytes     control
 * RELEASE                        control
 * DATA        slot     position            what a request asked for
 * ACK         writes                       (how many requests with no answer of their own have been applied)
 * FAULT       slot                         the range that was refused, and the size of the area
 * LEASED      slot     address   key       (the spare bits are 1 if it is granted)
 *
 * control: piece 31 | element 6 | operator 5 | layout 7 | slot 12 | keep 1 | fetch 1 | acknowledge 1
 * </pre>
 */
final class RmaHeaders {
    static final int PUT = Protocol.REMOTE_MEMORY;
    static final int GET = PUT | 1 << Protocol.TYPE_SHIFT;
    static final int ACCUMULATE = PUT | 2 << Protocol.TYPE_SHIFT;
    static final int SWAP = PUT | 3 << Protocol.TYPE_SHIFT;
    static final int DEFINE = PUT | 4 << Protocol.TYPE_SHIFT;
    static final int MORE = PUT | 5 << Protocol.TYPE_SHIFT;
    static final int FLUSH = PUT | 6 << Protocol.TYPE_SHIFT;
    static final int LEASE = PUT | 7 << Protocol.TYPE_SHIFT;
    static final int RELEASE = PUT | 8 << Protocol.TYPE_SHIFT;
    static final int DATA = PUT | 9 << Protocol.TYPE_SHIFT;
    static final int ACK = PUT | 10 << Protocol.TYPE_SHIFT;
    static final int FAULT = PUT | 11 << Protocol.TYPE_SHIFT;
    static final int LEASED = PUT | 12 << Protocol.TYPE_SHIFT;

    /** Send an ACK once this write is applied. */
    static final long ACKNOWLEDGE = 1;

    /** Answer this accumulate with the old values. */
    static final long FETCH = 2;

    /** This lease lasts until the area is closed. */
    static final long KEEP = 4;

    static final int MOST_SLOTS = 1 << 12;
    static final int NO_SLOT = -1;
    static final int SWAP_BYTES = 2 * Long.BYTES;
    static final int FAULT_BYTES = 3 * Long.BYTES;
    static final int LONGEST_FRAGMENT = 1 << 30;

    /** The layout code of one run of bytes. */
    static final int RUN = 0;

    /** The derived types that a target remembers for each origin; their layout codes start at 1. */
    static final int LAYOUTS = 16;

    private static final int SLOT_SHIFT = 3;
    private static final int LAYOUT_SHIFT = 15;
    private static final int OPERATOR_SHIFT = 22;
    private static final int ELEMENT_SHIFT = 27;
    private static final int PIECE_SHIFT = 33;

    private RmaHeaders() {}

    static int kind(int type, int area) {
        return type | area << Protocol.SPARE_SHIFT;
    }

    static long withSlot(int slot) {
        return (long) slot << SLOT_SHIFT;
    }

    static long withLayout(int layout) {
        return (long) layout << LAYOUT_SHIFT;
    }

    static long withReduction(Reduction reduction) {
        long operator = Objects.requireNonNull(reduction.operator()).ordinal();
        return operator << OPERATOR_SHIFT | (long) TypeCodec.codeOf(reduction.type()) << ELEMENT_SHIFT;
    }

    static long withPiece(long piece) {
        return piece << PIECE_SHIFT;
    }

    static int slot(long control) {
        return field(control, SLOT_SHIFT, LAYOUT_SHIFT);
    }

    static int layout(long control) {
        return field(control, LAYOUT_SHIFT, OPERATOR_SHIFT);
    }

    static int operator(long control) {
        return field(control, OPERATOR_SHIFT, ELEMENT_SHIFT);
    }

    static int element(long control) {
        return field(control, ELEMENT_SHIFT, PIECE_SHIFT);
    }

    static long piece(long control) {
        return control >>> PIECE_SHIFT;
    }

    private static int field(long control, int from, int to) {
        return (int) (control >>> from) & ((1 << (to - from)) - 1);
    }
}
