package org.braidmpi.bml.link;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.link.Stop.Cause;
import org.braidmpi.bml.route.Backlog;
import org.braidmpi.bml.route.Route;
import org.jspecify.annotations.Nullable;

/**
 * The way to one peer over a network, through any number of broken connections. Each set of endpoints is a generation.
 * Both ends run the same steps, so it does not matter who notices a failure, or if both do:
 *
 * <ol>
 *   <li>close the endpoints, which also ends all RDMA between the two;
 *   <li>send a {@link Stop} over the control plane, with how much has been received;
 *   <li>with both stops in hand, choose the next {@link Ways way}, and make endpoints on it;
 *   <li>send again what the peer lacks, and then go on.
 * </ol>
 *
 * A failure during the last step only starts the first again. A link that was merely slow loses nothing by a repair.
 */
public final class Link {
    private static final int STOP = 0;
    private static final int FOR_TRANSPORT = 1;

    /** The same, from inside a release. It comes before the stop, and is heard even by an end that has stopped. */
    private static final int LAST_WORD = 2;

    /** Resets in a row, with no finished repair between, after which the rail counts as cut. */
    private static final int MOST_RESETS = 3;

    private static final long LONGEST_PAUSE_MILLIS = 1000;

    /** How long a pair that is out of time waits to hear that the peer caused a reset on purpose. */
    private static final long ECHO_MILLIS = 500;

    private final int peer;
    private final LinkHost host;
    private final Patience patience;
    private final Ways ways;
    private final Streams streams;
    private final Route route;
    private final @Nullable WayBack wayBack;

    /** Those of the present generation, by rail. None while the link is stopped. */
    private List<Endpoint> endpoints = List.of();

    private int generation;
    private int rails;

    /** The failures that bring the pair to the last transport: one for each rail before it. */
    private int fewestTries;

    /** Set from the closing of the endpoints until the peer's stop has come. */
    private @Nullable Stop ownStop;

    private boolean stopSent;
    private long stopSentAt;
    private boolean outOfTime;

    /** The generations that the present repair has begun. */
    private int attempts;

    private long failingSince;

    /** What the user will be told once the repair is over. */
    private @Nullable Stop news;

    private int repairs;
    private String lastBreak = "";
    private boolean wasConnected;
    private boolean over;

    /** The seconds for which a pair keeps trying. */
    record Patience(int toConnect, int toRepair) {}

    /** @param leads true at one end of the pair, which tells the user of repairs and looks for the way back */
    Link(
            int peer,
            boolean leads,
            List<Transport> transports,
            LinkHost host,
            LogBudget budget,
            Patience patience,
            Backlog backlog) {
        this.peer = peer;
        this.host = host;
        this.patience = patience;
        ways = new Ways(transports);
        streams = new Streams(this, peer, host, budget);
        wayBack = leads ? new WayBack(this, host, ways) : null;
        Transport best = transports.get(0);
        route = new Route(peer, backlog, new Route.Links(best.name(), best.btl().traits(), List.of(streams.outlet(0))));
        route.setBorrower(streams);
    }

    public int peer() {
        return peer;
    }

    public Route route() {
        return route;
    }

    /** Makes the endpoints of a generation. */
    public void start() {
        Transport transport = ways.transport(ways.current());
        try {
            endpoints = transport.btl().reach(peer, transport.address());
        } catch (Unavailable e) {
            rails = 0;
            stop(Cause.UNUSABLE, 0, e.reason());
            return;
        }
        rails = Math.min(endpoints.size(), Streams.MOST);
        fewestTries = Math.max(fewestTries, ways.count() + rails - 2);
        List<Endpoint> used = new ArrayList<>();
        for (int rail = 0; rail < rails; rail++) {
            if (!ways.isAvoided(rail)) {
                used.add(endpoints.get(rail));
            }
        }
        List<Endpoint> outlets = streams.attach(used, ways.isBest());
        route.relink(new Route.Links(transport.name(), transport.btl().traits(), outlets));
    }

    /** See {@link BtlContext#sinkFor}. */
    public FragmentSink sinkFor(int rail) {
        return streams.inlet(ways.streamOf(rail));
    }

    /** See {@link BtlContext#linkFailed}. An endpoint of an earlier generation is ignored. */
    public void onFailure(Endpoint endpoint, LinkFailure how, String reason) {
        int rail = endpoints.indexOf(endpoint);
        if (rail >= 0 && !over) {
            stop(how == LinkFailure.RESET && attempts >= MOST_RESETS ? Cause.RESET_AGAIN : Cause.of(how), rail, reason);
        } else if (rail >= 0 && how != LinkFailure.RESET) {
            // After a reset of one rail, the others may still hold the peer's last words.
            release();
        }
    }

    void moveBack(int transport, int rail) {
        stop(new Stop(Cause.BACK, transport, rail, rails, "", streams.received()), 0);
    }

    @SuppressWarnings("ReferenceEquality")
    private void stop(Cause cause, int rail, String reason) {
        Stop stop = new Stop(cause, ways.current(), rail, rails, host.atThisRank(reason), streams.received());
        wasConnected |= cause.isBreak();
        int seconds = wasConnected ? patience.toRepair() : patience.toConnect();
        // Every way gets its try, even if this process was paused for longer than the time allowed.
        outOfTime = (seconds == 0 && cause.isBreak())
                || (attempts >= Math.max(fewestTries, ways.count())
                        && host.now() - failingSince >= TimeUnit.SECONDS.toNanos(seconds));
        if (outOfTime && cause.isReset()) {
            stop(stop, 0);
            host.later(ECHO_MILLIS, () -> {
                if (ownStop == stop && !over) {
                    giveUp("");
                }
            });
        } else if (outOfTime || (cause == Cause.UNUSABLE && ways.isLastHope())) {
            ways.note(stop);
            giveUp("");
        } else {
            stop(stop, attempts <= ways.count() ? 0 : Math.min(LONGEST_PAUSE_MILLIS, 20L * attempts * attempts));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void stop(Stop stop, long pauseMillis) {
        if (attempts++ == 0) {
            failingSince = host.now();
        }
        ownStop = stop;
        stopSent = false;
        updateRemark();
        release();
        if (pauseMillis == 0) {
            sendStop(stop);
        } else {
            host.later(pauseMillis, () -> {
                if (ownStop == stop) {
                    sendStop(stop);
                }
            });
        }
    }

    /** The streams let go first, because a transfer that fails here may at once be tried by messages. */
    private void release() {
        endpoints = List.of();
        if (wayBack != null) {
            wayBack.pause();
        }
        streams.detach();
        ways.transport(ways.current()).btl().release(peer);
    }

    private void sendStop(Stop stop) {
        if (!stopSent && !over) {
            stopSent = true;
            stopSentAt = host.now();
            host.tell(
                    peer,
                    stop.writeTo(new FieldWriter().integer(STOP).integer(generation))
                            .toBytes());
        }
    }

    private void note(Stop stop) {
        ways.note(stop);
        boolean broke = stop.cause().isBreak();
        wasConnected |= broke;
        if (broke && (news == null || news.cause() == Cause.BACK)) {
            news = stop;
        }
    }

    /** See {@link BtlContext#sendControl}. */
    public void sendControl(String transport, byte[] message) {
        host.tell(
                peer,
                new FieldWriter()
                        .integer(ownStop == null ? FOR_TRANSPORT : LAST_WORD)
                        .integer(generation)
                        .text(transport)
                        .bytes(message)
                        .toBytes());
    }

    /** Makes the peer look at its endpoints, even if it computes. */
    void nudge() {
        sendControl("", new byte[0]);
    }

    public static boolean isStop(byte[] message) {
        return new FieldReader(message).integer() == STOP;
    }

    /** What the peer's link has told this one. Damaged input causes an {@link IllegalArgumentException}. */
    public void onControl(byte[] message) {
        FieldReader in = new FieldReader(message);
        int type = in.integer();
        if (in.integer() != generation || over) {
            return;
        }
        if (type == STOP) {
            onStop(Stop.readFrom(in, ways.count()));
        } else if (ownStop == null || type == LAST_WORD) {
            String name = in.text();
            for (int i = 0; i < ways.count(); i++) {
                if (ways.transport(i).name().equals(name)) {
                    ways.transport(i).btl().onControl(peer, ways.transport(i).address(), in.bytes());
                }
            }
        }
    }

    private void onStop(Stop told) {
        wasConnected |= told.cause().isBreak();
        if (ownStop == null) {
            stop(new Stop(Cause.ANSWER, ways.current(), 0, rails, "", streams.received()), 0);
        }
        Stop stated = Objects.requireNonNull(ownStop);
        sendStop(stated);
        // A peer that was paused must not use up the time for the tries.
        failingSince += host.now() - stopSentAt;
        Stop own = stated.beside(told);
        Stop theirs = told.beside(stated);
        note(own);
        note(theirs);
        ownStop = null;
        if (outOfTime && own.cause() != Cause.ANSWER) {
            giveUp("");
            return;
        }
        outOfTime = false;
        generation++;
        if (wayBack != null) {
            wayBack.onStopped(own, theirs);
        }
        news = news == null && own.cause() == Cause.BACK ? own : news;
        ways.advance(own, theirs);
        streams.rewind(theirs.received());
        start();
    }

    /** The present endpoints carry fragments both ways, so the repair is over. */
    void onAnswered() {
        if (!isUnderRepair()) {
            return;
        }
        attempts = 0;
        wasConnected = true;

        for (int rail = 0; rail < rails; rail++) {
            if (!ways.isAvoided(rail)) {
                ways.onWorking(rail);
            }
        }
        Stop told = news;
        news = null;
        boolean broke = told != null && told.cause() != Cause.BACK;
        if (told != null && broke) {
            repairs++;
            lastBreak = ways.nameOf(told) + ": " + told.reason();
        }
        updateRemark();
        if (wayBack != null) {
            wayBack.resume();
            if (told != null) {
                String what = broke ? "broke on " + lastBreak : "has moved back";
                host.announce(peer, what + "; " + carrier() + " carries it now");
            }
        }
    }

    /** The control plane has lost the peer for good, so no repair or handshake can be agreed on. */
    public void onUnreachable(String reason) {
        if (isUnderRepair() || (!over && !hasReceived())) {
            giveUp(reason);
        }
    }

    private boolean hasReceived() {
        return streams.inlet(0).received > 0;
    }

    private void giveUp(String ofControl) {
        if (ownStop != null) {
            ways.note(ownStop);
        }
        Map<String, String> reasons = ways.reasons();
        if (!ofControl.isEmpty()) {
            reasons.put("the control connection", ofControl);
        }
        release();
        end();
        host.giveUp(this, reasons);
    }

    /** No repair will be made any more, and nothing is kept for one. What the peer has sent can still arrive. */
    public void end() {
        if (!over) {
            over = true;

            if (wayBack != null) {
                wayBack.pause();
            }
            streams.discard();
        }
    }

    /** As {@link #end}, and nothing more arrives either. */
    public void close() {
        end();
        release();
    }

    public boolean isOver() {
        return over;
    }

    public boolean isUnderRepair() {
        return attempts > 0 && !over;
    }

    boolean wasConnected() {
        return wasConnected;
    }

    Streams streams() {
        return streams;
    }

    private String railsInUse() {
        int used = route.links().rails().size();
        return rails <= 1 ? "" : " on " + (used < rails ? used + " of " : "") + rails + " rails";
    }

    private void updateRemark() {
        route.setRemark(isUnderRepair() && wasConnected ? ":broken" : repairs > 0 ? ":repaired" : "");
    }

    /** The transport and its rails. */
    public String carrier() {
        return route.btl() + railsInUse();
    }

    /** What has happened to the link, to follow a sentence about it. */
    public String history() {
        return repairs == 0
                ? ""
                : "; repaired " + (repairs == 1 ? "once" : repairs + " times") + ", last after a break on " + lastBreak;
    }

    /** Why each better way is not in use. */
    public Map<String, String> reasons() {
        return ways.reasons();
    }
}
