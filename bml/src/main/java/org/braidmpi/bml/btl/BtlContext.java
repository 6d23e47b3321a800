package org.braidmpi.bml.btl;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.jspecify.annotations.Nullable;

/** What the BML offers to one transport. Unless a method says otherwise, call it only when the BML has called you. */
public interface BtlContext extends FragmentSink {
    Settings settings();

    Peers peers();

    ControlPlane control();

    SegmentPool segments();

    /**
     * Who takes fragments of this kind in parts, if anyone does. Follow the last part with {@link #deliveredInParts}.
     */
    default @Nullable PartSink partsFor(int kind) {
        return null;
    }

    default void deliveredInParts(int peer, int kind) {}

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
