package org.braidmpi.bml.btl;

/**
 * The layers that send fragments. A fragment's kind holds, from its lowest bit: the protocol in 4 bits, the protocol's
 * own message type in 4 bits, and 24 spare bits.
 */
public final class Protocol {
    public static final int POINT_TO_POINT = 0;
    public static final int REMOTE_MEMORY = 1;
    public static final int WINDOWS = 2;
    public static final int COLLECTIVES = 3;
    public static final int SURVIVAL = 4;
    public static final int CONNECTED_PEERS = 8;

    /** A link's own fragments, which no handler sees. */
    public static final int LINK = 15;

    public static final int COUNT = 16;
    public static final int TYPE_SHIFT = 4;
    public static final int SPARE_SHIFT = 8;

    private Protocol() {}

    public static int of(int kind) {
        return kind & (COUNT - 1);
    }

    /** The kind without its spare bits. */
    public static int type(int kind) {
        return kind & ((1 << SPARE_SHIFT) - 1);
    }

    public static int spare(int kind) {
        return kind >>> SPARE_SHIFT;
    }
}
