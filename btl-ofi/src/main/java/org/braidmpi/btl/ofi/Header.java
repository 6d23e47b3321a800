package org.braidmpi.btl.ofi;

/** The start of every message: where its fields lie. */
final class Header {
    /**
     * What the receiver has told the sender over the control plane. Anyone can send to an endpoint, so it is the proof.
     */
    static final int TOKEN = 0;

    /** The receiver's number for the link, or its complement if the message only acknowledges. */
    static final int LINK = 8;

    /** The fragment's number, since they complete in any order. */
    static final int SEQUENCE = 12;

    static final int H0 = 16;
    static final int H1 = 24;
    static final int H2 = 32;
    static final int KIND = 40;

    /** How many of the receiver's fragments the sender has taken. */
    static final int TAKEN = 44;

    static final int BYTES = 48;

    private Header() {}
}
