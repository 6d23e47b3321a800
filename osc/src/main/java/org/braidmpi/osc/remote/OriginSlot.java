package org.braidmpi.osc.remote;

import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * One slot of a {@link OriginState}: a request on its way, an answer that is awaited, or an RDMA operation. As a
 * condition, it is met when the present step is over.
 */
final class OriginSlot extends Outgoing implements Rdma.Listener, Condition {
    final Cursor outgoing = new Cursor();
    final Cursor incoming = new Cursor();

    private final OriginState requester;
    private final int slot;
    private final long[] pair = new long[2];
    private @Nullable AccessRequest completion;
    private @Nullable PeerMemory area;
    private Step step = Step.CLOSED;

    /** The queue's word that it has gone, and the answer; either may come first. */
    private int eventsLeft;

    private int kind;
    private long h0;
    private long h1;
    private long control;
    private boolean headSent;
    private boolean asking;
    private long answerLeft;
    private boolean leased;
    private long remoteAddress;
    private long remoteKey;

    /** Where the RDMA operation starts in the area, for the message that replaces it if it fails. */
    private long start;

    private boolean rdmaFailed;

    private enum Step {
        CLOSED,
        MESSAGE,
        /** The caller waits for this step, and then starts the next. */
        LEASE,
        RDMA_PUT,
        RDMA_GET
    }

    OriginSlot(OriginState requester, int slot) {
        this.requester = requester;
        this.slot = slot;
    }

    OriginSlot open(@Nullable AccessRequest whole) {
        step = Step.MESSAGE;
        leased = false;
        outgoing.bindBytes(null, 0, 0);
        if (whole != null) {
            completion = whole;
            whole.addPart();
        }
        return this;
    }

    boolean isOpen() {
        return step != Step.CLOSED;
    }

    boolean awaitsAnswer() {
        return asking;
    }

    void carry(long first, long second) {
        pair[0] = first;
        pair[1] = second;
        outgoing.bindBytes(pair, 0, RmaHeaders.SWAP_BYTES);
    }

    /** Sends a request with the bytes of {@link #outgoing}. */
    void send(int requestKind, long address, long bytes, long bits) {
        step = Step.MESSAGE;
        submit(requestKind, address, bytes, bits, 1);
    }

    /** As {@link #send}, and stays open until the answer has filled {@link #incoming}. */
    void ask(PeerMemory of, int requestKind, long address, long bytes, long bits) {
        step = Step.MESSAGE;
        expectAnswer(of);
        answerLeft = incoming.length();
        submit(requestKind, address, bytes, bits, 2);
    }

    /** Asks the target to expose a range, and waits. A lease that is not kept is given back after the transfer. */
    boolean lease(PeerMemory of, int requestKind, long address, long bytes, boolean keep) {
        step = Step.LEASE;
        expectAnswer(of);
        submit(requestKind, address, bytes, keep ? RmaHeaders.KEEP : 0, 2);
        requester.memory.bml.progress().await(this);
        boolean granted = leased;
        leased = granted && !keep;
        return granted;
    }

    long leasedAddress() {
        return remoteAddress;
    }

    long leasedKey() {
        return remoteKey;
    }

    /** Writes {@link #outgoing} to, or reads {@link #incoming} from, memory that the peer has exposed. */
    void startRdma(PeerMemory of, boolean writing, long inArea, long address, long key) {
        start = inArea;
        step = writing ? Step.RDMA_PUT : Step.RDMA_GET;
        area = of;
        remoteAddress = address;
        remoteKey = key;
        eventsLeft = 2;
        if (push(requester.route)) {
            sent();
        } else {
            requester.route.submitBulk(this);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void expectAnswer(PeerMemory of) {
        if (area != of) {
            area = of;
        }
        asking = true;
    }

    private void submit(int requestKind, long address, long bytes, long bits, int events) {
        kind = requestKind;
        h0 = address;
        h1 = bytes;
        control = bits | RmaHeaders.withSlot(slot);
        headSent = false;
        eventsLeft = events;
        requester.route.submit(this);
    }

    @Override
    protected boolean push(Route route) {
        if (step == Step.RDMA_PUT || step == Step.RDMA_GET) {
            return pushRdma(route.rdma());
        }
        while (!headSent || outgoing.remaining() > 0) {
            int length = (int) Math.min(outgoing.remaining(), RmaHeaders.LONGEST_FRAGMENT);
            if (route.sendOrdered(headSent ? RmaHeaders.MORE : kind, h0, h1, control, outgoing, length)
                    == Endpoint.REFUSED) {
                return false;
            }
            headSent = true;
        }
        return true;
    }

    private boolean pushRdma(@Nullable Rdma rdma) {
        if (rdma == null) {
            // The pair has left the transport that the key is good for.
            rdmaFailed = true;
            eventsLeft--;
            return true;
        }
        return step == Step.RDMA_PUT
                ? rdma.put(remoteAddress, remoteKey, outgoing, outgoing.length(), this)
                : rdma.get(remoteAddress, remoteKey, incoming, incoming.length(), this);
    }

    /**
     * Any part of it may have landed, so all is done again. The message leaves only once both ends have halted RDMA.
     */
    private void redoByMessage() {
        rdmaFailed = false;
        requester.onRedone();
        boolean writing = step == Step.RDMA_PUT;
        Cursor data = writing ? outgoing : incoming;
        data.seek(0);
        Objects.requireNonNull(area).sendCopy(this, writing, start, data.length(), 0);
    }

    @Override
    protected void sent() {
        boolean awaitsAnswer = asking;
        onEvent();
        if (awaitsAnswer) {
            failIfUnanswerable();
        }
    }

    void failIfUnanswerable() {
        MpiError death = asking ? requester.death() : null;
        if (death != null) {
            fail(death);
            onAnswered();
        }
    }

    void onData(long position, Region data, int offset, int length) {
        if (step != Step.MESSAGE || length > answerLeft || position < 0 || position > incoming.length() - length) {
            throw requester.broken(length + " bytes at " + position + " for a get of " + incoming.length());
        }
        incoming.seek(position);
        incoming.write(data, offset, length);
        answerLeft -= length;
        if (answerLeft == 0) {
            onAnswered();
        }
    }

    void onLeased(boolean granted, long address, long key) {
        if (step != Step.LEASE) {
            throw requester.broken("a lease that was not asked for");
        }
        leased = granted;
        remoteAddress = address;
        remoteKey = key;
        onAnswered();
    }

    void onFault(RangeFault fault) {
        fail(Objects.requireNonNull(area).explain(fault));
        onAnswered();
    }

    @Override
    public void onTransferred(@Nullable MpiError failure) {
        rdmaFailed = failure != null;
        onEvent();
    }

    private void fail(MpiError cause) {
        if (completion != null) {
            completion.partFailed(cause);
        } else {
            Objects.requireNonNull(area).noteFailure(cause);
        }
    }

    private void onAnswered() {
        asking = false;
        onEvent();
    }

    private void onEvent() {
        if (--eventsLeft > 0 || step == Step.LEASE) {
            return;
        }
        if (rdmaFailed) {
            redoByMessage();
        } else if (leased) {
            leased = false;
            outgoing.bindBytes(null, 0, 0);
            send(RmaHeaders.RELEASE, 0, 0, 0);
        } else {
            close();
        }
    }

    void close() {
        AccessRequest whole = completion;
        completion = null;
        step = Step.CLOSED;
        outgoing.release();
        incoming.release();
        requester.retireFinished();
        if (whole != null) {
            whole.partDone();
        }
    }

    @Override
    public boolean isDone() {
        return eventsLeft == 0;
    }
}
