package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.link.Link;
import org.braidmpi.bml.link.Links;
import org.braidmpi.bml.link.Transport;
import org.braidmpi.bml.route.DeadEndpoint;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the route to each peer. Both ends read the same two lists of addresses and sort alike, so they choose alike.
 * A neighbour is reached straight through a host-local transport, and any other peer through a {@link Link}.
 */
final class Router implements ControlPlane.Handler, Links.Owner {
    private static final String PUBLISHED_KEY = "btl";
    private static final String NEIGHBOURS_KEY = "btl-neighbours";

    private static final int MOST_LAST_POLLS = 1 << 20;

    private final Bml bml;
    private final Peers peers;
    private final List<OpenBtl> transports;
    private final BtlAddresses ownPublished;
    private final Map<Integer, Pair> pairs = new TreeMap<>();
    private @Nullable Links links;
    private @Nullable ExitSettler settler;
    private boolean repairsAreOver;

    /** What is known about the way to one peer. */
    private static final class Pair {
        final BtlAddresses published;

        /** The endpoints of the host-local transports. */
        final Map<String, List<Endpoint>> reached = new HashMap<>();

        final Map<String, String> dropped = new LinkedHashMap<>();

        @Nullable
        Route route;

        @Nullable
        Link link;

        /** Whether it has said that it is at the end of its Finalize. */
        boolean finished;

        Pair(BtlAddresses published) {
            this.published = published;
        }
    }

    /** Publishes the list of addresses. {@code transports} are sorted, the best first. */
    Router(Bml bml, Bootstrap bootstrap, List<OpenBtl> transports, BtlAddresses ownPublished) {
        this.bml = bml;
        this.peers = bml.peers();
        this.transports = transports;
        this.ownPublished = ownPublished;
        bootstrap.put(PUBLISHED_KEY, ownPublished.encode());
    }

    /** Tries the host-local transports on every neighbour, and publishes the failures for the other end to see. */
    void meetNeighbours(Bootstrap bootstrap) {
        BtlAddresses failures = new BtlAddresses();
        for (OpenBtl transport : transports) {
            for (int peer : transport.btl().hostLocal() ? peers.layout().localRanks() : new int[0]) {
                String failure = peer == peers.self() ? null : reachNeighbour(transport, peer, pair(peer));
                if (failure != null) {
                    failures.refuse(transport.name() + "/" + peer, failure);
                }
            }
        }
        bootstrap.put(NEIGHBOURS_KEY, failures.encode());
    }

    /** Notes the endpoints and returns null, or notes and returns the reason why there are none. */
    private @Nullable String reachNeighbour(OpenBtl transport, int peer, Pair pair) {
        byte[] address = addressOf(transport, peer, pair);
        try {
            if (address != null) {
                pair.reached.put(transport.name(), transport.btl().reach(peer, address));
            }
        } catch (Unavailable e) {
            pair.dropped.put(transport.name(), bml.atThisRank(e.reason()));
        }
        return pair.dropped.get(transport.name());
    }

    private static byte @Nullable [] addressOf(OpenBtl transport, int peer, Pair pair) {
        String name = transport.name();
        byte[] address = pair.published.address(name);
        if (address == null) {
            pair.dropped.put(name, pair.published.reasons().getOrDefault(name, "rank " + peer + " does not have it"));
        }
        return address;
    }

    Route route(int peer) {
        if (bml.deaths().isGone(peer) && existingRoute(peer) == null) {
            return new Route(peer, bml.progress().backlog(), DeadEndpoint.links("none"));
        }
        Pair pair = pair(peer);
        Route route = pair.route;
        if (route == null) {
            route = choose(peer, pair);
            pair.route = route;
            if (pair.link != null) {
                pair.link.start();
            }
            if (bml.exits().contains(peer)) {
                abandon(peer);
            }
        }
        return route;
    }

    private Route choose(int peer, Pair pair) {
        List<Transport> networks = new ArrayList<>();
        for (OpenBtl transport : transports) {
            if (!transport.btl().hostLocal()) {
                byte[] address = addressOf(transport, peer, pair);
                if (address != null) {
                    networks.add(new Transport(transport.name(), transport.btl(), address));
                }
            } else if (networks.isEmpty() && joinsNeighbours(transport, peer, pair)) {
                List<Endpoint> endpoints = Objects.requireNonNull(pair.reached.get(transport.name()));
                return new Route(
                        peer,
                        bml.progress().backlog(),
                        new Route.Links(transport.name(), transport.btl().traits(), endpoints));
            }
        }
        if (!networks.isEmpty()) {
            Link link = links().add(peer, networks);
            pair.link = link;
            return link.route();
        } else if (bml.exits().contains(peer)) {
            return new Route(peer, bml.progress().backlog(), DeadEndpoint.links("none"));
        }
        JobFailed failure = new JobFailed(noTransport(peer, Map.of()));
        bml.progress().fail(failure);
        throw failure;
    }

    private boolean joinsNeighbours(OpenBtl transport, int peer, Pair pair) {
        String name = transport.name();
        if (!pair.dropped.containsKey(name)) {
            String failure = !pair.reached.containsKey(name)
                    ? peers.sameHost(peer) ? "the ranks belong to different jobs" : "the ranks are on different hosts"
                    : BtlAddresses.decode(peers.lookup(peer, NEIGHBOURS_KEY))
                            .reasons()
                            .get(name + "/" + peers.self());
            if (failure != null) {
                pair.dropped.put(name, failure);
            }
        }
        return !pair.dropped.containsKey(name);
    }

    private Links links() {
        if (links == null) {
            links = new Links(this, peers, bml.control(), bml.progress(), bml.blocks(), bml.settings());
            settler = new ExitSettler(bml.progress(), links);
        }
        return links;
    }

    private Pair pair(int peer) {
        Pair pair = pairs.get(peer);
        if (pair == null) {
            pair = new Pair(BtlAddresses.decode(peers.lookup(peer, PUBLISHED_KEY)));
            pair.dropped.putAll(ownPublished.reasons());
            pairs.put(peer, pair);
        }
        return pair;
    }

    @Nullable
    Route existingRoute(int peer) {
        Pair pair = pairs.get(peer);
        return pair == null ? null : pair.route;
    }

    @Nullable
    Link existingLink(int peer) {
        Pair pair = pairs.get(peer);
        return pair == null ? null : pair.link;
    }

    /** What a process of another job must know to route to this rank. */
    Map<String, byte[]> published() {
        return Map.of(PUBLISHED_KEY, ownPublished.encode());
    }

    void forget(int peer) {
        if (links != null) {
            links.forget(peer);
        }
        pairs.remove(peer);
    }

    /** Nothing more will be sent to the peer, whose process has gone. What it has sent can still arrive. */
    void abandon(int peer) {
        Route route = existingRoute(peer);
        if (route != null) {
            route.relink(DeadEndpoint.links(route.btl()));
        }
        Link link = existingLink(peer);
        if (link != null) {
            link.end();
        }
    }

    /** Hands up what has arrived from a dead peer. */
    void takeLastWords(int peer) {
        Route route = bml.peers().sameHost(peer) ? bml.route(peer) : existingRoute(peer);
        int events = route == null ? 0 : 1;
        // A poll of verbs serves all peers, of whom the living might never fall silent.
        for (int polls = 0; route != null && events > 0 && (route.sharesMemory() || polls < MOST_LAST_POLLS); polls++) {
            events = route.poll();
        }
    }

    /** As {@link #abandon}, and nothing more arrives. */
    void cutOff(int peer) {
        abandon(peer);
        Link link = existingLink(peer);
        if (link != null) {
            link.close();
            return;
        }
        for (OpenBtl transport : transports) {
            if (transport.btl().hostLocal()) {
                transport.btl().release(peer);
            }
        }
    }

    /** Every rank has received all that it will ever ask for, so a link that breaks from now on is left broken. */
    void endRepairs() {
        repairsAreOver = true;
        for (Map.Entry<Integer, Pair> entry : pairs.entrySet()) {
            Link link = entry.getValue().link;
            if (link != null && link.isUnderRepair()) {
                cutOff(entry.getKey());
            }
        }
    }

    /** Waits until the peers of other jobs have all that was sent to them, since no barrier follows for those. */
    void settleWithOtherJobs() {
        if (links != null) {
            bml.progress().await(links.settle(peers::isOfOtherJob, true));
        }
    }

    void close() {
        if (settler != null) {
            settler.dismiss();
        }
    }

    void onLinkFailed(int peer, String transport, Endpoint endpoint, LinkFailure how, String reason) {
        Pair pair = pairs.get(peer);
        if (pair == null) {
            return;
        }
        if (repairsAreOver || (pair.finished && pair.link != null && (how == LinkFailure.CUT || pair.link.isOver()))) {
            cutOff(peer);
        } else if (pair.link == null || pair.finished) {
            bml.peerFailed(peer, transport, reason);
        } else {
            pair.link.onFailure(endpoint, how, reason);
        }
    }

    void onPeerFinished(int peer) {
        Pair pair = pairs.get(peer);
        if (pair != null) {
            pair.finished = true;
        }
        if (peers.isOfOtherJob(peer) || repairsAreOver) {
            abandon(peer);
        }
        if (peers.isOfOtherJob(peer)) {
            bml.connectedPeers().onFinished(peer);
            bml.deaths().onFinished(peer);
        }
    }

    @Override
    public void onNoWay(int peer, boolean wasConnected, Map<String, String> reasons) {
        abandon(peer);
        bml.peerLost(
                peer,
                !wasConnected
                        ? noTransport(peer, reasons)
                        : "lost " + peers.describe(peer) + ", and no way to it has come back" + list(reasons, "\n  "));
    }

    private String noTransport(int peer, Map<String, String> ofLink) {
        return "no transport joins " + peers.describe(peers.self()) + " and " + peers.describe(peer)
                + list(pair(peer).dropped, "\n  ") + list(ofLink, "\n  ");
    }

    @Override
    public void onMessage(int peer, byte[] message) {
        bml.progress().postUrgently(() -> {
            bml.route(peer);
            Link link = existingLink(peer);
            try {
                if (link != null && repairsAreOver && Link.isStop(message)) {
                    cutOff(peer);
                } else if (link != null) {
                    link.onControl(message);
                }
            } catch (IllegalArgumentException e) {
                throw brokenProtocol(peer, "a damaged message about its link: " + e.getMessage());
            }
        });
    }

    @Override
    public void onUnreachable(int peer, String reason) {
        if (bml.deaths().areTolerated() && peers.isOfOtherJob(peer)) {
            // The death watch decides.
            return;
        }
        bml.progress().post(() -> {
            Link link = existingLink(peer);
            if (link != null) {
                link.onUnreachable(reason);
            }
        });
    }

    @Override
    public void onFinished(int peer) {
        bml.progress().postUrgently(() -> {
            Link link = existingLink(peer);
            // An open connection will say so itself, after its last fragment.
            if (link != null && (link.isUnderRepair() || !bml.mayDeliver(peer))) {
                onPeerFinished(peer);
            }
        });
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
    public JobFailed brokenProtocol(int peer, String what) {
        return bml.brokenProtocol(peer, what);
    }

    Map<String, String> reasonsAgainst(int peer) {
        Pair pair = pair(peer);
        Map<String, String> reasons = new LinkedHashMap<>(pair.dropped);
        reasons.putAll(pair.link == null ? Map.of() : pair.link.reasons());
        return reasons;
    }

    /** One line for each peer that this rank has a route to. */
    List<String> report() {
        List<String> lines = new ArrayList<>();
        for (Map.Entry<Integer, Pair> entry : pairs.entrySet()) {
            Pair pair = entry.getValue();
            Link link = pair.link;
            if (pair.route != null) {
                lines.add(peers.describe(peers.self()) + " uses " + (link == null ? pair.route.btl() : link.carrier())
                        + " to " + peers.describe(entry.getKey()) + list(pair.dropped, "; not ")
                        + (link == null ? "" : list(link.reasons(), "; not ") + link.history()));
            }
        }
        return lines;
    }

    private static String list(Map<String, String> reasons, String before) {
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, String> entry : reasons.entrySet()) {
            text.append(before).append(entry.getKey()).append(": ").append(entry.getValue());
        }
        return text.toString();
    }
}
