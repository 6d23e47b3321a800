package org.braidmpi.bml.btl;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;

/** What the BML offers to one transport. Unless a method says otherwise, call it only when the BML has called you. */
public interface BtlContext extends FragmentSink {
    Settings settings();

    Peers peers();

    ControlPlane control();

    SegmentPool segments();

    /**
     * Where a transport that is not {@linkplain Btl#hostLocal host-local} hands up what one endpoint receives. The rail
     * is the endpoint's place in what {@link Btl#reach} returned.
     */
    default FragmentSink sinkFor(int peer, int rail) {
        return this;
    }

    /** The peer has connected first. This calls {@link Btl#reach} for it, if that is due. */
    void meet(int peer);

    /**
     * From any thread: the endpoint carries nothing more. The BML soon calls {@link Btl#release} at both ends, and
     * sends what was lost by another endpoint. Until then this one may refuse sends, or take them and lose them.
     */
    void linkFailed(int peer, Endpoint endpoint, LinkFailure how, String reason);

    /** The peer has said that it is at the end of its Finalize, so it may answer nothing more. */
    void peerFinished(int peer);

    /**
     * Sends a message to {@link Btl#onControl} of the same transport of the peer, over the control plane. One that is
     * sent from inside {@link Btl#release} arrives before the pair goes on.
     */
    void sendControl(int peer, byte[] message);

    /** Registers a channel whose readiness ends a sleep. The transport may change the key's interest or cancel it. */
    SelectionKey wakeOn(SelectableChannel channel, int interest) throws ClosedChannelException;

    /** From any thread: ends the present sleep, or the next one. */
    void wakeUp();

    /**
     * From any thread: runs the task during the rank's next progress, which comes soon even if the program computes.
     */
    void post(Runnable task);

    /** From any thread: tells the user something that does not stop the job, after this rank's name. */
    void warn(String message);
}
