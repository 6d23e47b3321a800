package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/**
 * Lets the kernel join a burst of messages into few packets, since a packet costs several times what a write does.
 *
 * <p>During a burst Nagle's algorithm is on, so a message waits in the kernel only while an earlier one is
 * unacknowledged. The frames say so, and the receiver then acknowledges as soon as it has read; without that, TCP's
 * delayed acknowledgement would stall the pair for 40 ms. So a receiver that wants a message gets it within a round
 * trip even if the sender computes, and at once if the sender goes on to wait for anything.
 */
final class Bursts {
    /** Switching costs two system calls, which a shorter burst would not repay. */
    private static final int SENDS_BEFORE_JOINING = 3;

    private static final long LONGEST_GAP_NANOS = 50_000;

    private final SocketChannel socket;
    private final boolean possible;
    private int sends;
    private long lastSend;
    private boolean joining;

    Bursts(SocketChannel socket, boolean wanted) {
        this.socket = socket;
        possible = wanted && socket.supportedOptions().contains(ExtendedSocketOptions.TCP_QUICKACK);
    }

    /** Returns the flag for the frame of a whole message. */
    int beforeSend() throws IOException {
        if (joining) {
            return FrameLayout.IN_BURST;
        }
        if (!possible || ++sends == 1) {
            return 0;
        }
        if (sends > SENDS_BEFORE_JOINING) {
            // Only now, so that the frame that this one may wait behind carries the flag.
            socket.setOption(StandardSocketOptions.TCP_NODELAY, false);
            joining = true;
            return FrameLayout.IN_BURST;
        }
        long now = System.nanoTime();
        if (sends == SENDS_BEFORE_JOINING && now - lastSend > LONGEST_GAP_NANOS) {
            sends--;
        }
        lastSend = now;
        return sends == SENDS_BEFORE_JOINING ? FrameLayout.IN_BURST : 0;
    }

    boolean isUnderWay() {
        return sends >= SENDS_BEFORE_JOINING;
    }

    /** Sends what the kernel holds. */
    void end() throws IOException {
        sends = 0;
        if (joining) {
            joining = false;
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
    }

    /** The receiver's part, after a read during the peer's burst. */
    void acknowledge() throws IOException {
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_QUICKACK)) {
            socket.setOption(ExtendedSocketOptions.TCP_QUICKACK, true);
        }
    }
}
