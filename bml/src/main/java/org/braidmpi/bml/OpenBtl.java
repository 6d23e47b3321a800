package org.braidmpi.bml;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.link.Link;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.jspecify.annotations.Nullable;

/** One open BTL, and the context through which it talks to the BML. */
final class OpenBtl implements BtlContext, Comparable<OpenBtl> {
    private final Bml bml;
    private final String name;
    private @Nullable Btl btl;

    OpenBtl(Bml bml, String name) {
        this.bml = bml;
        this.name = name;
    }

    void open(BtlProvider provider) throws Unavailable {
        try {
            btl = provider.open(this);
        } catch (MpiError e) {
            // A wrong setting is the user's to mend; falling back would hide it.
            throw e;
        } catch (RuntimeException | LinkageError e) {
            throw new Unavailable("it failed to start: " + e, e);
        }
    }

    String name() {
        return name;
    }

    Btl btl() {
        return Objects.requireNonNull(btl);
    }

    /** Best first, in an order that both ends of a pair share. */
    @Override
    public int compareTo(OpenBtl other) {
        Btl.Traits mine = btl().traits();
        Btl.Traits theirs = other.btl().traits();
        if (mine.exclusivity() != theirs.exclusivity()) {
            return Integer.compare(theirs.exclusivity(), mine.exclusivity());
        }
        int byLatency = Integer.compare(mine.latencyNanos(), theirs.latencyNanos());
        return byLatency != 0 ? byLatency : name.compareTo(other.name);
    }

    @Override
    public Settings settings() {
        return bml.settings();
    }

    @Override
    public Peers peers() {
        return bml.peers();
    }

    @Override
    public ControlPlane control() {
        return bml.control();
    }

    @Override
    public SegmentPool segments() {
        return bml.segments();
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        bml.accept(peer, kind).onFragment(peer, kind, h0, h1, h2, data, offset, length);
    }

    @Override
    public @Nullable PartSink partsFor(int kind) {
        return bml.partsFor(kind);
    }

    @Override
    public void deliveredInParts(int peer, int kind) {
        bml.accept(peer, kind);
    }

    @Override
    public FragmentSink sinkFor(int peer, int rail) {
        Link link = bml.router().existingLink(peer);
        return link == null ? this : link.sinkFor(rail);
    }

    @Override
    public void meet(int peer) {
        bml.route(peer);
    }

    @Override
    public void linkFailed(int peer, Endpoint endpoint, LinkFailure how, String reason) {
        // Later, because this may come from inside the very endpoint that must be closed.
        bml.progress().postUrgently(() -> bml.router().onLinkFailed(peer, name, endpoint, how, reason));
    }

    @Override
    public void peerFinished(int peer) {
        post(() -> bml.router().onPeerFinished(peer));
    }

    @Override
    public void sendControl(int peer, byte[] message) {
        Objects.requireNonNull(bml.router().existingLink(peer)).sendControl(name, message);
    }

    @Override
    public SelectionKey wakeOn(SelectableChannel channel, int interest) throws ClosedChannelException {
        return bml.progress().sleeper().wakeOn(channel, interest);
    }

    @Override
    public void wakeUp() {
        bml.progress().wakeUp();
    }

    @Override
    public void post(Runnable task) {
        bml.progress().postUrgently(task);
    }

    @Override
    public void warn(String message) {
        bml.peers().warn(message);
    }
}
