package org.braidmpi.pml;

import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Loan;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.PackedCopy;
import org.jspecify.annotations.Nullable;

/** One send. Bind {@link #data()}, then {@link #start}; it is done when the buffer may be used again. */
public final class SendRequest extends Operation implements Rdma.Listener {
    /** On a link this slow, a long message sends its head while the offer and the answer travel. */
    private static final int SLOW_LINK_NANOS = 5000;

    /** Two of TCP's fragments: the answer to the first comes while the second is written. */
    private static final int SLOW_LINK_HEAD = 254 << 10;

    /** Bulk fragments in one turn, after which the rank looks at what is coming in. */
    private static final int FRAGMENTS_A_TURN = 4;

    private static final int LONGEST_FRAGMENT = 1 << 30;

    /** From this length, waiting for a link's acknowledgement costs less than the copy that the link would keep. */
    private static final int SHORTEST_LENT = 256 << 10;

    private final Pml pml;
    private final Cursor data = new Cursor();
    private final Outgoing head = new Head();
    private final Outgoing rest = new Rest();
    private int peer;
    private long context;
    private long key;
    private int envelopeKind;
    private int id = PmlHeaders.NO_ID;
    private int headBytes;
    private int charge;
    private boolean waitsByMode;
    private boolean callerWaits;
    private boolean copying;
    private @Nullable PackedCopy copy;
    private boolean receiveIsDue;
    private boolean envelopeSent;
    private boolean headSent;
    private boolean answered;
    private boolean cancelAsked;
    private boolean cancelGranted;
    private long stamp;
    private long receiveId;
    private long end;
    private Rdma.@Nullable Exposure exposure;
    private @Nullable Loan loan;

    SendRequest(Pml pml) {
        this.pml = pml;
    }

    public Cursor data() {
        return data;
    }

    /** Says what the message is made of, if the PML {@linkplain Pml#isObserved is observed}. 0 says nothing. */
    public void setStamp(long newStamp) {
        stamp = newStamp;
    }

    /** Says that the caller will wait for this send at once, and so can share the work. It holds until recycled. */
    public void setCallerWaits() {
        callerWaits = true;
    }

    /**
     * Says that the buffer must be the program's again as soon as {@link #start} returns. What cannot leave at once is
     * then sent from a copy. It holds until recycled.
     */
    public void setCopying() {
        copying = true;
    }

    /** Says that the peer is bound to receive this soon, as in a collective. It holds until recycled. */
    public void setReceiveIsDue() {
        receiveIsDue = true;
    }

    public int peer() {
        return peer;
    }

    public long context() {
        return context;
    }

    public long key() {
        return MatchKey.unlabelled(key, MatchKey.label(context, key));
    }

    /**
     * Sends all the bytes of {@link #data()}.
     *
     * @param withKey this rank's number in the communicator and the tag; see {@link MatchKey}
     * @param synchronous whether to complete only once the message is matched
     */
    public void start(int toPeer, long inContext, long withKey, boolean synchronous) {
        Route route = pml.bml.route(toPeer);
        PeerState peerState = pml.peerState(toPeer);
        long length = data.length();
        peer = toPeer;
        context = inContext;
        key = withKey;
        data.seek(0);
        if (pml.failures.any() && failsAtOnce(peerState)) {
            return;
        }
        if (copying && (synchronous || length > Endpoint.WHOLE_BYTES)) {
            // Before anything is sent, as this can fail.
            reserveCopy();
        }
        pml.bytesSent += length;
        if (pml.observer != null) {
            pml.announce(this, stamp);
        }
        if (synchronous || length >= pml.eagerBelow || !pml.spend(peerState, (int) length)) {
            // The wait for credit has polled, and may have brought news.
            if (pml.failures.any() && failsAtOnce(peerState)) {
                return;
            }
            waitsByMode = synchronous;
            moveToCopy();
            offer(route, peerState);
            return;
        }
        begin();
        int taken = route.trySend(PmlHeaders.EAGER, inContext, withKey, length, data, (int) length);
        if (taken == length && route.flushed()) {
            finish();
        } else {
            moveToCopy();
            queue(route, PmlHeaders.EAGER, (int) length, taken != Endpoint.REFUSED);
        }
    }

    private boolean failsAtOnce(PeerState peerState) {
        MpiError ofContext = pml.failures.ofContext(context);
        MpiError cause = ofContext != null ? ofContext : peerState.failure;
        if (cause != null) {
            begin();
            fail(cause);
            finish();
        }
        return cause != null;
    }

    /** In place of {@link #start}, for a send of which {@link Pml#trySend} has sent so many bytes. */
    public void resume(int toPeer, long inContext, long withKey, int sent) {
        peer = toPeer;
        context = inContext;
        key = withKey;
        data.seek(sent);
        begin();
        moveToCopy();
        queue(pml.bml.route(toPeer), PmlHeaders.EAGER, (int) data.length(), true);
    }

    private PackedCopy reserveCopy() {
        if (copy == null) {
            copy = new PackedCopy(pml.bml.blocks());
        }
        return copy.reserve(data.length());
    }

    private void moveToCopy() {
        if (copying) {
            long position = data.position();
            PackedCopy rest = copy != null && copy.length() == data.length() ? copy : reserveCopy();
            rest.fill(position, data);
            rest.bind(data).seek(position);
        }
    }

    private void finish() {
        if (!recallLoan()) {
            releaseCopy();
            complete();
        }
    }

    /** Lets the route's link do without a copy of what is sent until {@link #stopLending}. */
    private Loan.@Nullable Borrower lend(Route route) {
        Loan.Borrower link = route.borrower();
        if (link == null || data.length() < SHORTEST_LENT) {
            return null;
        }
        if (loan == null) {
            loan = new Loan(data) {
                @Override
                public void returned() {
                    conclude();
                }
            };
        }
        link.offer(loan);
        return link;
    }

    private static void stopLending(Loan.@Nullable Borrower link) {
        if (link != null) {
            link.offer(null);
        }
    }

    /** Returns whether the send must wait for the end of its loan. */
    private boolean recallLoan() {
        if (loan == null || !loan.isOut()) {
            return false;
        }
        Objects.requireNonNull(pml.bml.route(peer).borrower()).recall(loan);
        return true;
    }

    private void conclude() {
        if (!cancelGranted) {

            finish();
        } else if (!recallLoan()) {
            completeCancelled();
        }
    }

    private void releaseCopy() {
        if (copying && copy != null) {
            copy.release();
        }
    }

    private void offer(Route route, PeerState peerState) {
        long length = data.length();
        if (length > PmlHeaders.LONGEST_MESSAGE) {
            throw new MpiError(
                    ErrorClass.COUNT,
                    "the message has " + length + " bytes, but the most is " + PmlHeaders.LONGEST_MESSAGE);
        }
        id = pml.offered.add(this);
        begin();
        Rdma rdma = route.rdma();
        exposure = rdma != null && length >= rdma.threshold() ? rdma.expose(data, false) : null;
        int wanted = 0;
        if (exposure == null && length < pml.eagerBelow) {
            wanted = (int) length;
        } else if (exposure == null && route.latencyNanos() >= SLOW_LINK_NANOS) {
            // Half the credit stays for the short messages that must not wait for their receive.
            long affordable = Math.min(peerState.credit / 2, pml.eagerBelow == 0 ? 0 : SLOW_LINK_HEAD);
            wanted = (int) (length <= affordable ? length : affordable & -Endpoint.SPLIT_ALIGNMENT);
        }
        int paidFor =
                wanted > 0 && peerState.credit >= wanted + PmlHeaders.ENVELOPE_CREDIT && pml.spend(peerState, wanted)
                        ? wanted
                        : 0;
        if (receiveIsDue && paidFor > 0 && paidFor == length && !waitsByMode) {
            // All of it is paid for, and waiting for an answer would only stall a pipeline of segments.
            releaseOffer();
            queue(route, PmlHeaders.EAGER, paidFor, false);
            return;
        }
        int exposed = callerWaits ? PmlHeaders.EXPOSED_WAITING : PmlHeaders.EXPOSED;
        queue(route, exposure != null ? exposed : PmlHeaders.RTS | paidFor << Protocol.SPARE_SHIFT, paidFor, false);
    }

    private void queue(Route route, int kind, int bytes, boolean alreadySent) {
        envelopeKind = kind;
        headBytes = bytes;
        charge = kind == PmlHeaders.EAGER || bytes > 0 ? bytes + PmlHeaders.ENVELOPE_CREDIT : 0;
        envelopeSent = alreadySent;
        headSent = false;
        answered = kind == PmlHeaders.EAGER;
        cancelAsked = false;
        cancelGranted = false;
        end = 0;
        route.submit(head);
    }

    /** The receiver has matched the message, and wants its bytes up to {@code upTo}. */
    void onCts(long forReceive, long upTo) {
        receiveId = forReceive;
        end = Math.min(upTo, data.length());
        onAnswer();
    }

    /** Puts the second half of {@code length} bytes into the receive buffer. Returns false if that was not offered. */
    boolean help(long forReceive, long length, long address, long exposedKey) {
        Rdma rdma = pml.bml.route(peer).rdma();
        if (envelopeKind != PmlHeaders.EXPOSED_WAITING || rdma == null || length <= 0 || length > data.length()) {
            return false;
        }
        long middle = RdmaGet.middle(length);
        receiveId = forReceive;
        data.seek(middle);
        if (!rdma.usesProcessor() || !rdma.put(address + middle, exposedKey, data, length - middle, this)) {
            reportHelp(false);
        }
        return true;
    }

    @Override
    public void onTransferred(@Nullable MpiError failure) {
        reportHelp(failure == null);
    }

    private void reportHelp(boolean succeeded) {
        data.seek(0);
        pml.notify(peer, PmlHeaders.HELPED, receiveId, succeeded ? 1 : 0, 0);
    }

    /** No answer to the offer will come. */
    void onPeerFailed(MpiError cause) {
        fail(cause);
        onCancelled();
    }

    void onCancelled() {
        cancelGranted = true;
        onAnswer();
    }

    private void onAnswer() {
        releaseOffer();
        answered = true;
        goOn();
    }

    private void releaseOffer() {
        if (id != PmlHeaders.NO_ID) {
            pml.offered.remove(id);
            id = PmlHeaders.NO_ID;
        }
        if (exposure != null) {
            exposure.close();
            exposure = null;
        }
    }

    private void goOn() {
        if (!headSent || !answered) {
            return;
        }
        if (!cancelGranted && end > headBytes) {
            pml.bml.route(peer).submitBulk(rest);
        } else {
            conclude();
        }
    }

    /** A send that has not left is taken back; an offer is taken back if the peer has not matched it. */
    @Override
    public void cancel() {
        if (isDone() || cancelAsked) {
            return;
        }
        cancelAsked = true;
        if (!envelopeSent && pml.bml.route(peer).withdraw(head)) {
            pml.peerState(peer).credit += charge;
            releaseOffer();
            completeCancelled();
        } else if (!answered) {
            pml.notify(peer, PmlHeaders.CANCEL, context, key, id);
        }
    }

    @Override
    public void tellNeeds(Needs needs) {
        needs.receipt(context, peer, key(), data.length(), waitsByMode);
    }

    @Override
    public Route awaitedRoute() {
        return pml.bml.route(peer);
    }

    @Override
    public void recycle() {
        if (pml.observer != null) {
            stamp = 0;
            pml.observer.onRecycle(this);
        }
        releaseCopy();
        copying = false;
        callerWaits = false;
        receiveIsDue = false;
        data.release();
        pml.sends.give(this);
    }

    private final class Head extends Outgoing {
        @Override
        protected boolean push(Route route) {
            Loan.Borrower link = lend(route);
            boolean whole = pushAll(route);
            stopLending(link);
            return whole;
        }

        private boolean pushAll(Route route) {
            envelopeSent = envelopeSent || pushEnvelope(route) != Endpoint.REFUSED;
            while (envelopeSent && data.position() < headBytes) {
                if (route.sendOrdered(PmlHeaders.MORE, 0, 0, 0, data, headBytes - (int) data.position())
                        == Endpoint.REFUSED) {
                    return false;
                }
            }
            return envelopeSent;
        }

        private int pushEnvelope(Route route) {
            long h2 = envelopeKind == PmlHeaders.EAGER ? data.length() : PmlHeaders.idAndLength(id, data.length());
            if (exposure != null) {
                Cursor location = pml.words(exposure.address(), exposure.key());
                return route.sendOrdered(envelopeKind, context, key, h2, location, PmlHeaders.EXPOSED_BYTES);
            }
            return route.sendOrdered(envelopeKind, context, key, h2, data, headBytes);
        }

        @Override
        protected void sent() {
            headSent = true;
            goOn();
        }
    }

    private final class Rest extends Outgoing {
        @Override
        protected boolean push(Route route) {
            Loan.Borrower link = lend(route);
            for (int i = 0; i < FRAGMENTS_A_TURN && data.position() < end; i++) {
                int length = (int) Math.min(end - data.position(), LONGEST_FRAGMENT);
                if (route.sendBulk(PmlHeaders.DATA, receiveId, data.position(), 0, data, length) == Endpoint.REFUSED) {
                    break;
                }
            }
            stopLending(link);
            return data.position() == end;
        }

        @Override
        protected void sent() {
            finish();
        }
    }
}
