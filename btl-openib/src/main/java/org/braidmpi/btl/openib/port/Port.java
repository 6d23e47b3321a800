package org.braidmpi.btl.openib.port;

import org.braidmpi.btl.openib.verbs.Device;

/** A local port that could carry a job. */
public record Port(
        PortAddress address, Device.Limits limits, long messageBytes, int pkeyIndex, int pkey, int trafficClass) {
    public String name() {
        return address.name();
    }

    /** For {@code braid info}. */
    public String describe() {
        return address + ", " + address.gigabits() + " Gb/s, MTU " + (128 << address.mtu())
                + (address.isInfiniBand() ? ", partition 0x" + Integer.toHexString(pkey) : "");
    }

    public String describeLimits() {
        return limits.queuePairs() + " queue pairs of depth " + limits.queueDepth() + ", " + limits.cqEntries()
                + " CQ entries, "
                + (limits.sharedQueueDepth() == 0 ? "no SRQ" : "SRQ depth " + limits.sharedQueueDepth()) + ", "
                + Math.min(limits.readsServed(), limits.readsStarted()) + " reads at once";
    }

    /** Ports with the same merit are equally good. */
    public int merit() {
        return 2 * address.gigabits() + (address.isInfiniBand() ? 1 : 0);
    }
}
