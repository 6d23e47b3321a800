package org.braidmpi.bml;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.net.ControlPlane;
import org.braidmpi.core.settings.Settings;
import org.braidmpi.core.shm.SegmentPool;
import org.jspecify.annotations.Nullable;

/** What the BML offers to one transport. Unless a method says otherwise, call it only when the BML has called you. */
public interface BtlContext {
    Settings settings();

    Peers peers();

    ControlPlane control();

    SegmentPool segments();

    /**
     * Hands up a fragment. The region is valid during the call only, and {@code offset} should be a multiple of 8. The
     * call always takes the fragment, and may send.
     */
    void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length);

    /**
     * The endpoint could not connect, and no data has moved on it in either direction. If it is the first of its peer,
     * both ends drop this transport for the pair and take the next best; a further link is merely left out.
     */
    void connectFailed(int peer, @Nullable Endpoint endpoint, String reason);

    /** A link that may have carried data broke, or the peer died. This ends the job. */
    void peerFailed(int peer, String reason);

    /** The peer has said that it is at the end of its Finalize, so it may answer nothing more. */
    void peerFinished(int peer);

    /** Sends a message to {@link Btl#onControl} of the same transport of the peer, over the control plane. */
    void sendControl(int peer, byte[] message);

    /** Registers a channel whose readiness ends a sleep. The transport may change the key's interest or cancel it. */
    SelectionKey wakeOn(SelectableChannel channel, int interest) throws ClosedChannelException;

    /** From any thread: ends the present sleep, or the next one. */
    void wakeUp();

    /** From any thread: runs the task during the rank's next progress, waking it if it sleeps. */
    void post(Runnable task);

    /** From any thread: tells the user something that does not stop the job, after this rank's name. */
    void warn(String message);
}
