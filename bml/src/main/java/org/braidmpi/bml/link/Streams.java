package org.braidmpi.bml.link;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.route.Loan;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The fragments between this rank and one peer, counted in one stream for each rail. Stream 0 is the ordered one. The
 * streams last as long as the pair, and the endpoints beneath them come and go. All of the link's own fragments travel
 * on the endpoint of stream 0, and are neither counted nor logged.
 *
 * <pre>
 * kind    h0      h1        payload
 * ACK     stream  position                    (all before it has been handed up)
 * ASK     stream  position                    (acknowledge when you have reached it)
 * REPLAY  stream            the next bytes of that stream's log
 * GREET                                       (the first fragment after a repair, which makes the endpoint connect)
 * ANSWER                                      (to GREET, so the link works in both directions)
 * </pre>
 */
final class Streams implements Loan.Borrower {
    static final int MOST = 8;

    private static final int ACK = Protocol.LINK;
    private static final int ASK = Protocol.LINK | 1 << Protocol.TYPE_SHIFT;
    private static final int REPLAY = Protocol.LINK | 2 << Protocol.TYPE_SHIFT;

    private static final int GREET = Protocol.LINK | 3 << Protocol.TYPE_SHIFT;
    private static final int ANSWER = Protocol.LINK | 4 << Protocol.TYPE_SHIFT;

    /** How long a sender waits for its loan before the link copies it. The receiver may have gone to compute. */
    private static final long LOAN_NANOS = 2_000_000;

    private static final int LONG_FRAGMENT = 96 << 10;

    /** Whether {@link #work} has anything to do. */
    boolean busy;

    @Nullable
    Loan offered;

    private final Link link;
    private final LinkHost host;
    private final LogBudget budget;
    private final int peer;
    private final long acknowledgeAfter;
    private final List<Outlet> outlets = new ArrayList<>();
    private final List<Inlet> inlets = new ArrayList<>();
    private final ArrayDeque<Loan> recalled = new ArrayDeque<>();
    private final Cursor cursor = new Cursor();
    private @Nullable Endpoint first;
    private long held;
    private long unacknowledged;
    private long recalledAt;
    private boolean ackDue;
    private boolean ackMayWait;
    private boolean askDue;
    private boolean settling;
    private boolean greetingDue;
    private boolean answerDue;

    Streams(Link link, int peer, LinkHost host, LogBudget budget) {
        this.link = link;
        this.peer = peer;
        this.host = host;
        this.budget = budget;
        acknowledgeAfter = budget.acknowledgeAfter();
    }

    Outlet outlet(int stream) {
        while (outlets.size() <= stream) {
            outlets.add(new Outlet(this, new SendLog(host.blocks())));
        }
        return outlets.get(stream);
    }

    Inlet inlet(int stream) {
        while (inlets.size() <= stream) {
            inlets.add(new Inlet(this, host, host.blocks()));
        }
        return inlets.get(stream);
    }

    /** How far each stream has come. */
    long[] received() {
        long[] positions = new long[inlets.size()];
        for (int stream = 0; stream < positions.length; stream++) {
            positions[stream] = inlets.get(stream).received;
        }
        return positions;
    }

    /** Whether the peer has acknowledged all. */
    boolean isSettled() {
        return held == 0;
    }

    /** Takes the streams off their endpoints. */
    void detach() {
        first = null;
        for (Outlet outlet : outlets) {
            outlet.endpoint = null;
            outlet.rdma = null;
            outlet.open = false;
            outlet.log.endLoans(null);
        }
        for (Inlet inlet : inlets) {
            inlet.dropRecord();
        }
        returnLoans();
    }

    /** The peer will never want anything again. */
    void discard() {
        first = null;
        for (Outlet outlet : outlets) {
            outlet.open = false;
            acknowledge(outlet, outlet.log.end());
        }
        returnLoans();
    }

    /** The peer has received so much. The rest will be sent again, once there are endpoints. */
    void rewind(long[] positions) {
        for (int stream = 0; stream < Math.max(outlets.size(), positions.length); stream++) {
            Outlet outlet = outlet(stream);
            acknowledge(outlet, stream < positions.length ? positions[stream] : 0);
            outlet.replayFrom = outlet.log.acknowledged();
            outlet.replayEnd = outlet.log.end();
            outlet.asked = outlet.replayFrom;
        }
        greetingDue = true;
        answerDue = false;
    }

    /** Puts the first streams on these endpoints, and returns them as a route sees them. */
    List<Endpoint> attach(List<Endpoint> endpoints, boolean withRdma) {
        List<Endpoint> rails = new ArrayList<>();
        for (int stream = 0; stream < endpoints.size(); stream++) {
            Outlet outlet = outlet(stream);
            outlet.endpoint = endpoints.get(stream);
            outlet.open = !greetingDue;
            rails.add(outlet);
        }
        first = endpoints.get(0);
        first.carryOrder();
        outlet(0).rdma = withRdma ? endpoints.get(0).rdma() : null;
        if (greetingDue) {
            askForAcknowledgement();
        }
        return rails;
    }

    boolean hasRoom() {
        if (budget.hasRoom(held)) {
            return true;
        }
        askForAcknowledgement();
        return false;
    }

    void count(long logged) {
        held += logged;
        budget.count(logged);
        if (settling && logged > 0) {
            askForAcknowledgement();
        }
    }

    /** From now on it asks for the acknowledgement of all that it sends. */
    void settle() {
        settling = true;
        askForAcknowledgement();
    }

    void askForAcknowledgement() {
        askDue = true;
        becomeBusy();
    }

    /** Asks for an acknowledgement at a position that is yet to be sent. It only saves time, and so may be lost. */
    @SuppressWarnings("ReferenceEquality")
    void askAhead(Outlet outlet, long position) {
        if (first != null && outlet == outlets.get(0)) {
            sendOwn(first, ASK, 0, position);
        }
    }

    private void becomeBusy() {
        if (!busy) {
            busy = true;
            host.onBusy(link);
        }
    }

    @Override
    public void offer(@Nullable Loan loan) {
        offered = loan;
    }

    @Override
    public void recall(Loan loan) {
        if (recalled.isEmpty()) {
            recalledAt = host.now();
        }
        recalled.add(loan);
        askForAcknowledgement();
    }

    /** Makes the copies that recalled loans have so far avoided. Returns whether there were any. */
    boolean endRecalledLoans() {
        for (Loan loan : recalled) {
            for (Outlet outlet : outlets) {
                outlet.log.endLoans(loan);
            }
        }
        return returnLoans();
    }

    private boolean returnLoans() {
        boolean any = false;
        while (!recalled.isEmpty() && !recalled.element().isOut()) {
            any = true;
            recalledAt = host.now();
            recalled.remove().returned();
        }
        return any;
    }

    /** An acknowledgement that nobody waits for goes out later, so that it does not delay this rank's answer. */
    void onReceived(Inlet inlet, int bytes) {
        // A fragment this long is mostly lent and not copied, so it can wait longer for the cost of an acknowledgement.
        unacknowledged += bytes > LONG_FRAGMENT ? bytes / 4 : bytes;
        if (inlet.wanted > inlet.acknowledged && inlet.received >= inlet.wanted) {
            acknowledgeNow();
        } else if (unacknowledged >= acknowledgeAfter && !ackDue) {
            ackDue = true;
            ackMayWait = true;
            becomeBusy();
        }
    }

    private void acknowledgeNow() {
        ackDue = first != null && !sendAcknowledgements(first);
        if (ackDue) {
            becomeBusy();
        }
    }

    void onOwnFragment(int kind, long stream, long position, Region data, int offset, int length) {
        if (stream < 0 || stream >= MOST) {
            throw host.brokenProtocol(peer, "a fragment for the stream " + stream);
        }
        if (kind == GREET) {
            answerDue = true;
            becomeBusy();
        } else if (kind == ANSWER) {
            link.onAnswered();
        } else if (kind == ASK) {
            Inlet inlet = inlet((int) stream);
            inlet.wanted = position;
            onReceived(inlet, 0);
        } else if (kind == ACK) {
            if (!link.isOver()) {
                acknowledge(outlet((int) stream), position);
                // The receiver is at work, so the rest will soon be acknowledged too.
                recalledAt = recalled.isEmpty() ? recalledAt : host.now();
                returnLoans();
            }
        } else if (kind != REPLAY || !inlet((int) stream).onReplay(peer, data, offset, length)) {
            throw host.brokenProtocol(peer, "a malformed fragment of the kind " + kind);
        }
    }

    private void acknowledge(Outlet outlet, long position) {
        SendLog log = outlet.log;
        if (position < log.acknowledged() || position > log.end()) {
            throw host.brokenProtocol(
                    peer,
                    "an acknowledgement of " + position + " bytes, where " + log.acknowledged() + " to " + log.end()
                            + " are possible");
        }
        count(log.acknowledged() - position);
        log.acknowledge(position);
        if (!outlet.open && outlet.endpoint != null) {
            becomeBusy();
        }
    }

    /** Sends what is due of the link's own. Returns how many things happened. */
    int work() {
        Endpoint carrier = first;
        int events = !recalled.isEmpty() && host.now() - recalledAt > LOAN_NANOS && endRecalledLoans() ? 1 : 0;
        if (carrier == null) {
            busy = false;
            return events;
        }
        if (greetingDue) {
            if (!sendOwn(carrier, GREET, 0, 0)) {
                return events;
            }
            greetingDue = false;
            events++;
        }
        answerDue = answerDue && !sendOwn(carrier, ANSWER, 0, 0);
        boolean replayed = true;
        for (int stream = 0; stream < outlets.size() && replayed; stream++) {
            Outlet outlet = outlets.get(stream);
            if (!outlet.open) {
                events += replay(carrier, stream, outlet);
                replayed = outlet.replayFrom == outlet.replayEnd;
            }
        }
        ackDue = ackDue && (ackMayWait || !sendAcknowledgements(carrier));
        events += ackMayWait ? 1 : 0;
        ackMayWait = false;
        askDue = askDue && !sendQuestions(carrier);
        busy = !replayed || answerDue || ackDue || askDue || !recalled.isEmpty();
        return events;
    }

    private int replay(Endpoint carrier, int stream, Outlet outlet) {
        int events = 0;
        while (outlet.replayFrom < outlet.replayEnd) {
            outlet.log.read(outlet.replayFrom, cursor);
            int taken = carrier.send(REPLAY, stream, 0, 0, cursor, (int) cursor.length());
            if (taken == Endpoint.REFUSED) {
                return events;
            }
            outlet.replayFrom += taken;
            events++;
        }
        // The new fragments of a further stream take their own rail, on which they could overtake these.
        outlet.open = outlet.endpoint != null && (stream == 0 || outlet.log.acknowledged() == outlet.replayEnd);
        return events + (outlet.open ? 1 : 0);
    }

    private boolean sendAcknowledgements(Endpoint carrier) {
        for (int stream = 0; stream < inlets.size(); stream++) {
            Inlet inlet = inlets.get(stream);
            if (inlet.acknowledged < inlet.received && !sendOwn(carrier, ACK, stream, inlet.received)) {
                return false;
            }
            inlet.acknowledged = inlet.received;
        }
        unacknowledged = 0;
        return true;
    }

    private boolean sendQuestions(Endpoint carrier) {
        for (int stream = 0; stream < outlets.size(); stream++) {
            Outlet outlet = outlets.get(stream);
            long end = outlet.log.end();
            if (Math.max(outlet.asked, outlet.log.acknowledged()) < end && !sendOwn(carrier, ASK, stream, end)) {
                return false;
            }
            outlet.asked = end;
        }
        return true;
    }

    private boolean sendOwn(Endpoint carrier, int kind, int stream, long position) {
        return carrier.send(kind, stream, position, 0, cursor.bindBytes(null, 0, 0), 0) != Endpoint.REFUSED;
    }
}
