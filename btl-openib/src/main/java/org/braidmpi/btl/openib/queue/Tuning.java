package org.braidmpi.btl.openib.queue;

import org.braidmpi.btl.openib.port.Port;

/**
 * The sizes and times that the user asked for. The device may grant less.
 *
 * @param largestCq 0 for no limit
 * @param peers how many other ranks the job has
 * @param trafficClass negative, like the timeout and the count of retries, for what suits the port
 */
public record Tuning(
        int smallestCq,
        int largestCq,
        int peers,
        boolean relaxedOrdering,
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

    int trafficClassOn(Port port) {
        return trafficClass >= 0 ? trafficClass : port.trafficClass();
    }

    /** Soft-RoCE takes the usual 7 for "for ever", so a peer out of reach would hang the job. */
    int retryCountOn(Port port) {
        return retryCount >= 0 ? retryCount : port.limits().isSoftRoce() ? 6 : 7;
    }

    int timeoutOn(Port port) {
        return timeout >= 0 ? timeout : port.limits().isSoftRoce() ? 18 : 20;
    }
}
