package org.braidmpi.pml;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.KnownFailures;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.report.Snapshot;
import org.jspecify.annotations.Nullable;

/** The matched messages of one rank. Use it inside the rank's lock. */
public final class Pml {
    /** From {@link #trySend}: the send is done. */
    public static final int SENT = Integer.MAX_VALUE;

    /** More would not speed a stream up; it is enough for 64 KiB in messages of one byte. */
    private static final long LARGEST_WINDOW = 6 << 20;

    /**
     * A connected peer's window follows from its own job's size and settings, so this is all that either end knows of
     * it.
     */
    private static final long LEAST_CONNECTED_PEER_WINDOW = 256 << 10;

    final Bml bml;
    final PostedReceives posted = new PostedReceives();
    final UnexpectedMessages unexpected = new UnexpectedMessages();
    final IdTable<SendRequest> offered = new IdTable<>();
    final IdTable<RecvRequest> cleared = new IdTable<>();
    final Pool<SendRequest> sends = new Pool<>();
    final Pool<RecvRequest> receives = new Pool<>();
    final Pool<ControlFragment> notices = new Pool<>();
    final Cursor nothing = new Cursor();
    final RdmaSource exposed = new RdmaSource();

    /** A message shorter than this may be eager. */
    final int eagerBelow;

    long bytesSent;
    long bytesReceived;

    @Nullable
    Observer observer;

    final KnownFailures failures;

    private final PmlHandler inbound = new PmlHandler(this);
    private final Pool<UnexpectedMessage> messages = new Pool<>();
    private final long[] words = new long[2];
    private final Cursor wordsCursor = new Cursor();
    private final long window;
    private @Nullable PeerState[] peerStates;
    private @Nullable MessageLog log;

    /** Sees each request just before it goes back to its pool. */
    public interface Observer {
        void onRecycle(Operation done);
    }

    public Pml(Bml bml) {
        this.bml = bml;
        failures = bml.progress().failures();
        Settings settings = bml.settings();
        int limit = settings.get(PmlSettings.EAGER_LIMIT).intValue();
        long share = settings.get(PmlSettings.UNEXPECTED_LIMIT)
                / Math.max(1, bml.peers().count() - 1);
        long capped = settings.isGiven(PmlSettings.UNEXPECTED_LIMIT) ? share : Math.min(share, LARGEST_WINDOW);
        eagerBelow = limit == 0 ? 0 : limit + 1;
        window = Math.max(4L * (limit + PmlHeaders.ENVELOPE_CREDIT), capped);
        peerStates = new PeerState[bml.peers().count()];
        bml.register(Protocol.POINT_TO_POINT, inbound);
    }

    /**
     * The peer is dead, and nothing more of it will arrive. Every request that needs it ends with the error, now and
     * from now on. Its messages that arrived whole can still be received.
     */
    public void failPeer(int peer, MpiError cause) {
        PeerState state = peerState(peer);
        state.failure = cause;
        state.credit = Long.MIN_VALUE / 2;
        for (UnexpectedMessage message : unexpected.snapshot()) {
            if (message.peer() == peer && message.arrived < message.length()) {
                unexpected.remove(message);
                discard(message);
            }
        }
        List<RecvRequest> receives = new ArrayList<>(posted.snapshot());
        receives.addAll(cleared.snapshot());
        if (state.headRequest != null) {
            receives.add(state.headRequest);
        }
        state.headRequest = null;
        state.headMessage = null;
        failures.addPeer(peer, cause);
        for (RecvRequest receive : receives) {
            if (receive.peer() == peer) {
                receive.onPeerFailed(cause);
            }
        }
        for (SendRequest send : offered.snapshot()) {
            if (send.peer() == peer && !send.isDone()) {
                send.onPeerFailed(cause);
            }
        }
    }

    /**
     * Some contexts have just {@linkplain KnownFailures#addContext failed}. This ends all that is under way in them.
     */
    public void sweepFailedContexts() {
        unexpected.snapshot().forEach(this::dropIfFailed);
        for (RecvRequest receive : posted.snapshot()) {
            abortIfFailed(receive, receive.context());
        }
        for (SendRequest send : offered.snapshot()) {
            abortIfFailed(send, send.context());
        }
    }

    private void abortIfFailed(Operation transfer, long context) {
        MpiError cause = failures.ofContext(context);
        if (cause != null) {
            transfer.abort(cause);
        }
    }

    /** Nothing will receive it, so its credit goes back. An offer stays until its sender hears too, and cancels it. */
    void dropIfFailed(UnexpectedMessage message) {
        if (failures.ofContext(message.context()) != null
                && message.sendId == PmlHeaders.NO_ID
                && message.arrived == message.head
                && !message.claimed) {
            unexpected.remove(message);
            refund(peerState(message.peer()), message.head, message.sendId);
            discard(message);
        }
    }

    /** From now on every message carries the stamp that its sender {@linkplain SendRequest#setStamp set}. */
    public void observe(Observer checker) {
        observer = checker;
    }

    public boolean isObserved() {
        return observer != null && log == null;
    }

    /** In place of {@link #observe}, and before the first message: tells the reader of each message. */
    public void log(MessageLog.Reader reader) {
        log = new MessageLog(this, inbound, reader);
        observer = log;
        bml.register(Protocol.POINT_TO_POINT, log);
    }

    /** A send starts while there is an observer. */
    void announce(SendRequest send, long stamp) {
        if (log != null) {
            log.onStart(send);
        } else {
            notify(send.peer(), PmlHeaders.STAMP, stamp, 0, 0);
        }
    }

    /** From any thread, for reports. While the rank is busy the numbers may be slightly off. */
    public Snapshot.Messages gauges() {
        return new Snapshot.Messages(bytesSent, bytesReceived, posted.count(), unexpected.count(), offered.count());
    }

    /** A request from the pool. It may be started any number of times before it is recycled. */
    public SendRequest newSend() {
        SendRequest request = sends.take();
        return request != null ? request : new SendRequest(this);
    }

    /**
     * The short way for an eager send, which mostly leaves at once and so needs no request.
     *
     * @return {@link #SENT}; or {@link Endpoint#REFUSED} if nothing has happened; or the bytes that the transport has
     *     taken, with which a request must {@linkplain SendRequest#resume go on}
     */
    public int trySend(int peer, long context, long key, Cursor data) {
        long length = data.length();
        PeerState peerState = peerState(peer);
        if (length >= eagerBelow
                || peerState.credit < length + PmlHeaders.ENVELOPE_CREDIT
                || observer != null
                || failures.ofContext(context) != null) {
            return Endpoint.REFUSED;
        }
        Route route = bml.route(peer);
        int taken = route.trySend(PmlHeaders.EAGER, context, key, length, data, (int) length);
        if (taken == Endpoint.REFUSED) {
            return taken;
        }
        peerState.credit -= length + PmlHeaders.ENVELOPE_CREDIT;
        bytesSent += length;
        return taken == length && route.flushed() ? SENT : taken;
    }

    /** Takes back a receive that was never started. */
    public void giveBack(RecvRequest unused) {
        receives.give(unused);
    }

    /** As {@link #newSend}. */
    public RecvRequest newReceive() {
        RecvRequest request = receives.take();
        return request != null ? request : new RecvRequest(this);
    }

    /** The message that a receive would get now, or null. It is valid until the next receive or progress. */
    public @Nullable UnexpectedMessage peek(long context, long wanted) {
        return unexpected.find(context, wanted);
    }

    /**
     * As {@link #peek}, but no other receive can get the message: pass it to {@link RecvRequest#start(Unexpected
     * message)}.
     */
    public @Nullable UnexpectedMessage claim(long context, long wanted) {
        UnexpectedMessage message = unexpected.find(context, wanted);
        if (message != null) {
            unexpected.remove(message);
            message.claimed = true;
        }
        return message;
    }

    /** For reports: the messages that have no receive, the oldest first. */
    public List<UnexpectedMessage> unexpectedMessages() {
        return unexpected.snapshot();
    }

    /** For reports: the receives that have no message. */
    public List<RecvRequest> postedReceives() {
        return posted.snapshot();
    }

    /** For reports: the sends that wait for their receive. */
    public List<SendRequest> unansweredSends() {
        return offered.snapshot();
    }

    /** For reports: whether any receive is matched but not yet whole. */
    public boolean isReceiving() {
        for (PeerState peerState : peerStates) {
            if (peerState != null && peerState.headRequest != null) {
                return true;
            }
        }
        return !cleared.snapshot().isEmpty();
    }

    PeerState peerState(int peer) {
        PeerState peerState = peer < peerStates.length ? peerStates[peer] : null;
        return peerState != null ? peerState : addPeerState(peer);
    }

    void forget(int peer) {
        if (peer < peerStates.length) {
            peerStates[peer] = null;
        }
    }

    private PeerState addPeerState(int peer) {
        if (peer >= peerStates.length) {
            peerStates = Arrays.copyOf(peerStates, bml.peers().count());
        }
        PeerState peerState = bml.peers().isOfOtherJob(peer)
                ? new PeerState(peer, Math.max(window, LEAST_CONNECTED_PEER_WINDOW), LEAST_CONNECTED_PEER_WINDOW / 4)
                : new PeerState(peer, window, window / 4);
        peerStates[peer] = peerState;
        return peerState;
    }

    /** Pays for a head, if there is credit. */
    boolean spend(PeerState peerState, int head) {
        int charge = head + PmlHeaders.ENVELOPE_CREDIT;
        if (peerState.credit < charge) {
            // A rank that only sends has had no reason to read the credit that came back.
            bml.progress().poll();
            if (peerState.credit < charge) {
                return false;
            }
        }
        peerState.credit -= charge;
        return true;
    }

    /** A message no longer takes this rank's memory. Credit goes back in batches. */
    void refund(PeerState peerState, int head, int sendId) {
        if (head > 0 || sendId == PmlHeaders.NO_ID) {
            peerState.owed += head + PmlHeaders.ENVELOPE_CREDIT;
            if (peerState.owed >= peerState.refundBatch) {
                long owed = peerState.owed;
                peerState.owed = 0;
                notify(peerState.peer, PmlHeaders.CREDIT, owed, 0, 0);
            }
        }
    }

    void notify(int peer, int kind, long h0, long h1, long h2) {
        ControlFragment notice = notices.take();
        bml.route(peer).submit((notice != null ? notice : new ControlFragment(this)).set(kind, h0, h1, h2));
    }

    Cursor words(long first, long second) {
        words[0] = first;
        words[1] = second;
        return wordsCursor.bindBytes(words, 0, 2 * Long.BYTES);
    }

    UnexpectedMessage keep(PeerState from, long context, long key, long length, int head, int sendId) {
        UnexpectedMessage message = messages.take();
        message = message != null ? message : new UnexpectedMessage();
        message.set(from.peer, context, key, length);
        message.stamp = from.stamp;
        message.label = from.label;
        message.head = head;
        message.sendId = sendId;
        if (head > 0) {
            message.payload = bml.blocks().take(head);
        }
        unexpected.add(message);
        return message;
    }

    void discard(UnexpectedMessage message) {
        if (message.payload != null) {
            bml.blocks().give(message.payload);
            message.payload = null;
        }
        messages.give(message);
    }
}
