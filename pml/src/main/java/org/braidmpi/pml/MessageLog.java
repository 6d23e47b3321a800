package org.braidmpi.pml;

import java.util.Arrays;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.memory.Region;

/**
 * Gives both ends of a message the same number, with nothing added on the wire: messages keep their order, so
 * each end counts the pair's envelopes. It stands in front of {@link PmlHandler}, and so costs nothing where there is
 * none.
 */
public final class MessageLog implements FragmentHandler, Pml.Observer {
    private final Pml pml;
    private final PmlHandler inbound;
    private final Reader reader;
    private long[] sent = new long[0];

    /** Runs inside the rank's lock. */
    public interface Reader {
        /** Whether the messages of this context are counted and told. All ranks must agree. */
        boolean follows(long context);

        void onSend(SendRequest send, long number);

        /** The program has learnt that the receive is done. */
        void onReceive(RecvRequest receive, long number);
    }

    MessageLog(Pml pml, PmlHandler inbound, Reader reader) {
        this.pml = pml;
        this.inbound = inbound;
        this.reader = reader;
    }

    void onStart(SendRequest send) {
        if (reader.follows(send.context())) {
            if (send.peer() >= sent.length) {
                sent = Arrays.copyOf(sent, pml.bml.peers().count());
            }
            reader.onSend(send, ++sent[send.peer()]);
        }
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        int type = Protocol.type(kind);
        if ((type == PmlHeaders.EAGER || type == PmlHeaders.RTS || type == PmlHeaders.EXPOSED) && reader.follows(h0)) {
            pml.peerState(peer).stamp++;
        }
        inbound.onFragment(peer, kind, h0, h1, h2, data, offset, length);
    }

    @Override
    public void onRecycle(Operation done) {
        if (done instanceof RecvRequest receive) {
            if (!receive.isCancelled() && reader.follows(receive.context())) {
                reader.onReceive(receive, receive.stamp());
            }
        } else if (done instanceof SendRequest send && send.isCancelled() && reader.follows(send.context())) {
            // Its envelope may never have left, which would put the peer's count behind for good.
            pml.notify(send.peer(), PmlHeaders.STAMP, sent[send.peer()], 0, 0);
        }
    }

    @Override
    public void onGone(int peer, MpiError cause, boolean died) {
        pml.failPeer(peer, cause);
    }
}
