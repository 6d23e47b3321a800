package org.braidmpi.btl.openib.queue;

/** The sizes and times that the user asked for. The device may grant less. */
public record Tuning(
        int cqSize,
        boolean useSharedQueue,
        int receiveBuffers,
        int sendBuffers,
        int sendDepth,
        int fragmentBytes,
        int inlineBytes,
        long rdmaThreshold,
        long cacheBytes,
        int serviceLevel,
        int trafficClass,
        int timeout,
        int retryCount) {

    /** The size of a send or receive buffer. The odd line keeps the buffers out of each other's cache sets. */
    int bufferBytes() {
        return ((fragmentBytes + 63) & -64) + 64;
    }
}
