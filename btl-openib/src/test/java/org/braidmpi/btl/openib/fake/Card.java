package org.braidmpi.btl.openib.fake;

import java.util.List;
import java.util.function.Consumer;
import org.braidmpi.btl.openib.verbs.Codes;

/** What a pretend device can do. The default is a strict InfiniBand adapter; tests change the fields. */
public final class Card {
    public String name = "fake0";
    public int transport = Codes.TRANSPORT_IB;
    public int ports = 1;
    public boolean active = true;
    public boolean ethernet;
    public boolean needsGlobalRoute;
    public long subnet = 0xfe80L << 48;

    /** Ports with different numbers here pass every check of their addresses, yet no packet gets through. */
    public int cable;

    public int mtu = 5;

    /** That of the switches, which drop longer packets. */
    public int pathMtu = 5;

    public int vendor = 0x02c9;
    public boolean near = true;
    public int trafficClass = -1;
    public boolean knowsRelaxedOrdering = true;

    /** How often the step to RTR times out before the peer's Ethernet address is known. */
    public int slowResolutions;

    /** Whether queues count as locked memory, with the sizes of mlx5. */
    public boolean pinsQueues;

    public int speed = 32;
    public int maxInline = 64;
    public int maxQueueDepth = 512;
    public int maxCqe = 32767;

    /** What the driver really gives, which may be less than it says. */
    public int grantedCqe = Integer.MAX_VALUE;

    public int maxSrqDepth = 4096;
    public int reads = 16;
    public long maxMessage = 1 << 30;
    public int[] pkeys = {0xffff};

    /**
     * For Ethernet: each entry is "v1" or "v2", a space, and "link", "ipv4" or "ipv6"; or it is empty. A digit after
     * "ipv4" names another subnet, which no router joins to the first.
     */
    public List<String> gids = List.of("v1 link", "v2 link", "", "v1 ipv4", "v2 ipv4");

    public static Card with(Consumer<Card> changes) {
        Card card = new Card();
        changes.accept(card);
        return card;
    }

    public static Card infiniBand() {
        return new Card();
    }

    /** Like irdma on an X722: RoCE with no SRQ, 48 bytes inline, shallow queues and one read at a time. */
    public static Card modestRoce() {
        return with(card -> {
            card.ethernet = true;
            card.maxSrqDepth = 0;
            card.maxInline = 48;
            card.maxQueueDepth = 17;
            card.reads = 1;
            card.mtu = 3;
        });
    }
}
