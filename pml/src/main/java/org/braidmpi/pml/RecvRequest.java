package org.braidmpi.pml;

import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.GrowingBuffer;
import org.braidmpi.datatype.pack.PackedCopy;
import org.jspecify.annotations.Nullable;

/** One receive. Bind {@link #data()}, then start it. It writes nothing past the message. */
public final class RecvRequest extends Operation {
    /** For {@link #start}: the sender is not known. */
    public static final int ANY_PEER = Needs.ANY_PEER;

    final MatchTable.Entry<RecvRequest> entry = new MatchTable.Entry<>(this);
    long order;

    @Nullable
    RecvRequest nextPosted;

    private final Pml pml;
    private final Cursor target = new Cursor();

    /** Where arriving bytes go: to the target, or to the copy of a deferred receive. */
    private Cursor data = target;

    private @Nullable Deferral deferral;
    private boolean deferred;
    private boolean confined;

    private @Nullable Answer answer;
    private @Nullable RdmaGet fetch;
    private @Nullable GrowingBuffer growing;
    private @Nullable Landing landing;
    private int label;

    private int peer;
    private long context;
    private long key;
    private long stamp;
    private long accepted;
    private long headPosition;
    private long missing;
    private int id = PmlHeaders.NO_ID;
    private boolean posted;
    private boolean answering;

    RecvRequest(Pml pml) {
        this.pml = pml;
    }

    /** The copy of a deferred receive. */
    private record Deferral(PackedCopy bytes, Cursor cursor) {}

    public Cursor data() {
        return data;
    }

    /**
     * Says that the buffer is to be written only by {@link #recycle}, on the thread that finds the receive done. The
     * message waits in a copy until then.
     */
    public void setDeferred() {
        deferred = true;
    }

    public boolean isDeferred() {
        return deferred;
    }

    /** The program now waits for this receive, so a message that has not come yet needs no copy. */
    public void stopDeferring() {
        deferred &= confined || !posted;
    }

    /** Says that only the thread that waits for this receive may touch its buffer. */
    public void setConfined() {
        confined = true;
        deferred = true;
        // Even recycling writes the buffer, and that follows at once if the program frees the request.
        pml.bml.progress().background().pauseDuring(this);
    }

    /** In place of binding {@link #data()}. */
    public void bindGrowing(GrowingBuffer buffer) {
        data.bindBytes(new byte[0], 0, 0);
        growing = buffer;
    }

    /** It holds until recycled. */
    public void setLanding(@Nullable Landing newLanding) {
        landing = newLanding;
    }

    /** Whether a {@link Landing} has been told what the message holds. */
    public boolean hasLandedLabelled() {
        return landing != null && label != 0;
    }

    /** The message is known, and none of it has been stored yet. */
    void land(long withKey, int withLabel, long length) {
        if (landing != null) {
            label = withLabel;
            landing.place(MatchKey.source(withKey), (int) MatchKey.tag(withKey), withLabel, length, data);
        }
    }

    /** The sender's index among the peers, or {@link #ANY_PEER} while a wildcard is unmatched. */
    public int peer() {
        return peer;
    }

    public long context() {
        return context;
    }

    /** What is asked for, or once matched, what came; see {@link MatchKey}. */
    public long key() {
        return key;
    }

    /** What the sender gave to {@link SendRequest#setStamp}. */
    public long stamp() {
        return stamp;
    }

    /** {@code fromPeer} only says where to look first; {@code wanted} decides what matches. */
    public void start(int fromPeer, long inContext, long wanted) {
        peer = fromPeer;
        context = inContext;
        key = wanted;
        accepted = 0;
        begin();
        UnexpectedMessage message = pml.unexpected.find(inContext, wanted);
        if (pml.failures.any() && failsAtOnce(message)) {
            return;
        }
        if (message == null) {
            posted = true;
            pml.posted.add(this);
        } else {
            pml.unexpected.remove(message);
            take(message);
        }
    }

    /** What a dead peer has sent whole can still be received. */
    private boolean failsAtOnce(@Nullable UnexpectedMessage found) {
        MpiError cause = pml.failures.ofContext(context);
        if (cause == null && found == null && peer != ANY_PEER) {
            cause = pml.failures.ofPeer(peer);
        }
        if (cause != null) {
            fail(cause);
            complete();
        }
        return cause != null;
    }

    /** Receives a message that {@link Pml#claim} returned. */
    public void start(UnexpectedMessage message) {
        context = message.context();
        begin();
        take(message);
    }

    private void take(UnexpectedMessage message) {
        PeerState peerState = pml.peerState(message.peer());
        land(message.key(), message.label, message.length());
        BlockPool.Block copy = message.payload;
        if (copy != null
                && message.sendId == PmlHeaders.NO_ID
                && message.arrived == message.head
                && fits(message.head)) {
            storeWhole(peerState, message.key(), copy.region(), copy.offset(), message.head);
            stamp = message.stamp;
            pml.discard(message);
            complete();
        } else {
            takeInParts(peerState, message);
        }
    }

    /** Whether an eager message of this length can go straight to the buffer. */
    boolean fits(int length) {
        return length <= data.length() && !deferred && growing == null;
    }

    /** The short way for an eager message that has come in one piece, and {@link #fits}. */
    void receiveWhole(PeerState from, long withKey, Region bytes, int offset, int length) {
        storeWhole(from, withKey, bytes, offset, length);
        complete();
    }

    private void storeWhole(PeerState from, long withKey, Region bytes, int offset, int length) {
        posted = false;
        stamp = from.stamp;
        peer = from.peer;
        key = withKey;
        accepted = length;
        pml.bytesReceived += length;
        if (length > 0) {
            data.seek(0);
            data.write(bytes, offset, length);
        }
        pml.refund(from, length, PmlHeaders.NO_ID);
    }

    @SuppressWarnings("ReferenceEquality")
    private void takeInParts(PeerState peerState, UnexpectedMessage message) {
        match(peerState, message.key(), message.length(), message.head, message.sendId);
        stamp = message.stamp;
        if (peerState.headMessage == message) {
            peerState.headMessage = null;
            peerState.headRequest = this;
        }
        if (message.payload != null) {
            storeHead(message.payload.region(), message.payload.offset(), message.arrived);
        }
        int sendId = message.sendId;
        if (sendId != PmlHeaders.NO_ID) {
            answer(sendId, message.head, message.exposed());
        }
        pml.discard(message);
        if (peerState.failure != null && missing > 0) {
            onPeerFailed(peerState.failure);
        } else {
            completeIfWhole();
        }
    }

    void match(PeerState from, long withKey, long length, int head, int sendId) {
        long room = data.length();
        posted = false;
        stamp = from.stamp;
        peer = from.peer;
        key = withKey;
        if (length > room || growing != null) {
            room = overflow(length, room);
        }
        accepted = Math.min(length, room);
        if (deferred) {
            if (deferral == null) {
                deferral = new Deferral(new PackedCopy(pml.bml.blocks()), new Cursor());
            }
            data = reserveCopy(deferral);
        }
        pml.bytesReceived += accepted;
        headPosition = 0;
        missing = Math.max(accepted, head);
        pml.refund(from, head, sendId);
    }

    private Cursor reserveCopy(Deferral copy) {
        try {
            return copy.bytes().reserve(accepted).bind(copy.cursor());
        } catch (MpiError e) {
            // The message is matched, and has nowhere else to go.
            throw new JobFailed(e.getMessage());
        }
    }

    private void deliver(Deferral copy) {
        data = target;
        if (growing != null) {
            data.bindBytes(growing.grow(accepted), 0, accepted);
        }
        data.seek(0);
        copy.bytes().drain(data);
        copy.bytes().release();
        copy.cursor().release();
    }

    /** Returns the room that there is now. */
    private long overflow(long length, long room) {
        if (deferred && growing != null && length <= GrowingBuffer.LONGEST) {
            return length;
        }
        byte[] grown = growing == null ? null : growing.grow(length);
        if (grown == null) {
            fail(truncation(length, room));
            return room;
        }
        data.bindBytes(grown, 0, length);
        return length;
    }

    private MpiError truncation(long length, long room) {
        return new MpiError(
                ErrorClass.TRUNCATE,
                "the message from rank " + source() + " with tag " + MatchKey.tag(key) + " has " + length
                        + " bytes, but the receive buffer's count allows only " + room);
    }

    @Nullable
    Cursor placeOfHead(int length) {
        return placeOfRest(peer, headPosition, length);
    }

    /** The cursor, at that position, if so many bytes are wanted there. */
    @Nullable
    Cursor placeOfRest(int fromPeer, long position, int length) {
        if (!expects(fromPeer, position, length)) {
            return null;
        }
        data.seek(position);
        return data;
    }

    private boolean expects(int fromPeer, long position, int length) {
        return fromPeer == peer && position >= 0 && position <= accepted - length && length <= missing;
    }

    /** Here and below, no region means that the bytes are in their place already. */
    void storeHead(@Nullable Region from, int offset, int length) {
        store(headPosition, from, offset, length);
        headPosition += length;
    }

    /** Returns false, and stores nothing, if the bytes are not part of what was asked for. */
    boolean storeRest(int fromPeer, long position, @Nullable Region from, int offset, int length) {
        if (!expects(fromPeer, position, length)) {
            return false;
        }
        store(position, from, offset, length);
        return true;
    }

    private void store(long position, @Nullable Region from, int offset, int length) {
        int fitting = (int) Math.min(length, accepted - position);
        missing -= length;
        if (fitting > 0 && from != null) {
            data.seek(position);
            data.write(from, offset, fitting);
        }
    }

    /** Answers an offer: fetches the bytes if the sender exposed them, or else asks for them. */
    void answer(int sendId, int head, @Nullable RdmaSource source) {
        if (answer == null) {
            answer = new Answer();
        }
        Route route = pml.bml.route(peer);
        answer.sendId = sendId;
        answering = true;
        if (accepted > head) {
            id = pml.cleared.add(this);
        }
        if (source != null && accepted > 0 && route.rdma() != null) {
            if (fetch == null) {
                fetch = new RdmaGet(pml, this);
            }
            fetch.start(route, sendId, id, source);
        } else {
            answer.starting = true;
            route.submit(answer);
            answer.starting = false;
        }
    }

    /** Returns false if this receive did not ask that peer for help. */
    boolean onHelped(int byPeer, boolean succeeded) {
        return byPeer == peer && fetch != null && fetch.onHelped(succeeded);
    }

    /** After a failure the sender is asked for copies of all. */
    void onFetched(boolean succeeded) {
        if (succeeded) {
            missing = 0;
            releaseId();
        }
        pml.bml.route(peer).submit(Objects.requireNonNull(answer));
    }

    private void releaseId() {
        if (id != PmlHeaders.NO_ID) {
            pml.cleared.remove(id);
            id = PmlHeaders.NO_ID;
        }
    }

    void completeIfWhole() {
        if (missing == 0 && !answering && !isDone()) {
            releaseId();
            complete();
        }
    }

    @Override
    public void cancel() {
        if (posted) {
            posted = false;
            pml.posted.remove(this);
            key = MatchKey.of(MatchKey.ANY, MatchKey.ANY);
            completeCancelled();
        }
    }

    /** The rest of the message will never come. */
    void onPeerFailed(MpiError cause) {
        if (isDone()) {
            return;
        }
        abort(cause);
        missing = 0;
        if (fetch != null) {
            fetch.onHelped(false);
        }
        completeIfWhole();
    }

    /** A short message needs no answer, so it is as well off in the transport. */
    @Override
    public boolean gainsByOverlap() {
        return (data.length() >= pml.eagerBelow || growing != null || (landing != null && data.length() == 0))
                && !isDone();
    }

    @Override
    public int source() {
        return MatchKey.source(key);
    }

    @Override
    public int tag() {
        return (int) MatchKey.tag(key);
    }

    @Override
    public long bytes() {
        return accepted;
    }

    @Override
    public void tellNeeds(Needs needs) {
        if (posted) {
            needs.message(context, peer, key);
        } else {
            needs.peer(peer);
        }
    }

    @Override
    public String awaited() {
        return posted ? "" : "the rest of a message from rank " + peer;
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return peer == ANY_PEER ? null : pml.bml.route(peer);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void recycle() {
        if (pml.observer != null) {
            pml.observer.onRecycle(this);
        }
        if (data != target && deferral != null) {
            deliver(deferral);
        }
        confined = false;
        deferred = false;
        data.release();
        growing = null;
        landing = null;
        pml.receives.give(this);
    }

    /** The receive is not done until this has left, or the sender could wait for a rank that makes no more calls. */
    private final class Answer extends Outgoing {
        private int sendId;

        /** Keeps a completion from running while the caller is still using this request. */
        private boolean starting;

        @Override
        protected boolean push(Route route) {
            return route.sendOrdered(PmlHeaders.CTS, sendId, id, id == PmlHeaders.NO_ID ? 0 : accepted, pml.nothing, 0)
                    != Endpoint.REFUSED;
        }

        @Override
        protected void sent() {
            answering = false;
            if (!starting) {
                completeIfWhole();
            }
        }
    }
}
