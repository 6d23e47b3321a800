package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.route.DeadEndpoint;
import org.braidmpi.bml.route.Route;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the route to each peer. Both ends read the same two lists of addresses and sort alike, so they choose alike;
 * whatever one end learns later, it tells the other over the control plane.
 */
final class Router implements ControlPlane.Handler {
    private static final String PUBLISHED_KEY = "btl";
    private static final String NEIGHBOURS_KEY = "btl-neighbours";

    private final Bml bml;
    private final Peers peers;
    private final List<OpenBtl> transports;
    private final BtlAddresses ownPublished;
    private final Map<Integer, Pair> pairs = new TreeMap<>();

    /** What is known about the way to one peer. */
    private static final class Pair {
        final BtlAddresses published;
        final Map<String, List<Endpoint>> reached = new HashMap<>();
        final Map<String, String> dropped = new LinkedHashMap<>();

        @Nullable
        Route route;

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
                String failure = peer == peers.self() ? null : reach(transport, peer, pair(peer));
                if (failure != null) {
                    failures.refuse(transport.name() + "/" + peer, failure);
                }
            }
        }
        bootstrap.put(NEIGHBOURS_KEY, failures.encode());
    }

    Route route(int peer) {
        Pair pair = pair(peer);
        Route route = pair.route;
        if (route == null) {
            route = new Route(peer, bml.progress().backlog(), choose(peer, pair));
            pair.route = route;
        }
        return route;
    }

    void forget(int peer) {
        pairs.remove(peer);
    }

    /** The peer's process has gone. */
    void abandon(int peer) {
        Route route = existingRoute(peer);
        if (route != null) {
            route.relink(DeadEndpoint.links(route.btl()));
        }
    }

    @Nullable
    Route existingRoute(int peer) {
        Pair pair = pairs.get(peer);
        return pair == null ? null : pair.route;
    }

    /** What a process of another job must know to route to this rank. */
    Map<String, byte[]> published() {
        return Map.of(PUBLISHED_KEY, ownPublished.encode());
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

    private Route.Links choose(int peer, Pair pair) {
        if (bml.exits().contains(peer)) {
            return DeadEndpoint.links("none");
        }
        OpenBtl best = null;
        List<Endpoint> rails = new ArrayList<>();
        for (OpenBtl transport : transports) {
            if (best != null
                    && transport.btl().traits().exclusivity()
                            < best.btl().traits().exclusivity()) {
                break;
            }
            if (isUsable(transport, peer, pair)) {
                best = best == null ? transport : best;
                rails.addAll(pair.reached.getOrDefault(transport.name(), List.of()));
            }
        }
        if (best == null && pair.route != null && bml.exits().explainsFailure(peer)) {
            return DeadEndpoint.links("none");
        } else if (best == null) {
            JobFailed failure = new JobFailed("no transport joins " + peers.describe(peers.self()) + " and "
                    + peers.describe(peer) + reasons(pair, "\n  "));
            bml.progress().fail(failure);
            throw failure;
        }
        return new Route.Links(best.name(), best.btl().traits(), rails);
    }

    private boolean isUsable(OpenBtl transport, int peer, Pair pair) {
        String name = transport.name();
        if (pair.dropped.containsKey(name)) {
            return false;
        }
        if (transport.btl().hostLocal()) {
            String failure = !pair.reached.containsKey(name)
                    ? peers.sameHost(peer) ? "the ranks belong to different jobs" : "the ranks are on different hosts"
                    : BtlAddresses.decode(peers.lookup(peer, NEIGHBOURS_KEY))
                            .reasons()
                            .get(name + "/" + peers.self());
            if (failure != null) {
                pair.dropped.put(name, failure);
            }
        } else if (!pair.reached.containsKey(name)) {
            String failure = reach(transport, peer, pair);
            if (failure != null && pair.published.address(name) != null) {
                tellOfDrop(peer, name, failure);
            }
        }
        return !pair.dropped.containsKey(name);
    }

    /** Notes the endpoints and returns null, or notes and returns the reason why there are none. */
    private @Nullable String reach(OpenBtl transport, int peer, Pair pair) {
        String name = transport.name();
        byte[] address = pair.published.address(name);
        String failure;
        if (address == null) {
            failure = pair.published.reasons().getOrDefault(name, "rank " + peer + " does not have it");
        } else {
            try {
                pair.reached.put(name, new ArrayList<>(transport.btl().reach(peer, address)));
                return null;
            } catch (Unavailable e) {
                failure = bml.atThisRank(e.reason());
            }
        }
        pair.dropped.put(name, failure);
        return failure;
    }

    @SuppressWarnings("ReferenceEquality")
    void connectFailed(OpenBtl transport, int peer, @Nullable Endpoint endpoint, String reason) {
        Pair pair = pair(peer);
        String name = transport.name();
        List<Endpoint> endpoints = pair.reached.get(name);
        if (pair.dropped.containsKey(name)) {
            return;
        }
        if (endpoint != null && endpoints != null && endpoints.get(0) != endpoint) {
            endpoints.remove(endpoint);
            relink(peer, pair);
        } else {
            tellOfDrop(peer, name, bml.atThisRank(reason));
            drop(peer, name, bml.atThisRank(reason));
        }
    }

    private void tellOfDrop(int peer, String name, String reason) {
        BtlAddresses news = new BtlAddresses();
        news.refuse(name, reason);
        bml.control().send(peer, ControlPlane.Service.ROUTING, news.encode());
    }

    private void drop(int peer, String name, String reason) {
        Pair pair = pair(peer);
        if (pair.dropped.putIfAbsent(name, reason) != null) {
            return;
        }
        if (pair.route != null
                && pair.route.orderedEndpointUsed()
                && pair.route.btl().equals(name)) {
            // Going on by another way could lose or reorder what was already sent.
            bml.peerFailed(peer, name, reason);
        } else {
            relink(peer, pair);
        }
    }

    private void relink(int peer, Pair pair) {
        Route route = pair.route;
        if (route != null) {
            route.relink(choose(peer, pair));
        }
    }

    /**
     * A message is a list of addresses: its reasons are transports that the peer dropped, its addresses are for {@link
     * Btl#onControl}.
     */
    @Override
    public void onMessage(int peer, byte[] message) {
        bml.progress().post(() -> {
            BtlAddresses news = BtlAddresses.decode(message);
            news.reasons().forEach((name, reason) -> drop(peer, name, reason));
            for (OpenBtl transport : transports) {
                byte[] forBtl = news.address(transport.name());
                // A transport that this end has dropped must not finish its handshake with the other.
                if (forBtl != null && isUsable(transport, peer, pair(peer))) {
                    transport.btl().onControl(peer, forBtl);
                }
            }
        });
    }

    @Override
    public void onUnreachable(int peer, String reason) {
        bml.progress()
                .post(() -> transports.forEach(transport -> transport.btl().onControlLost(peer, reason)));
    }

    /** One line for each peer that this rank has a route to. */
    List<String> report() {
        List<String> lines = new ArrayList<>();
        for (Map.Entry<Integer, Pair> entry : pairs.entrySet()) {
            Route route = entry.getValue().route;
            if (route != null) {
                int rails = route.links().rails().size();
                lines.add(peers.describe(peers.self()) + " uses " + route.btl()
                        + (rails > 1 ? " on " + rails + " rails" : "") + " to " + peers.describe(entry.getKey())
                        + reasons(entry.getValue(), "; not "));
            }
        }
        return lines;
    }

    private static String reasons(Pair pair, String before) {
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, String> entry : pair.dropped.entrySet()) {
            text.append(before).append(entry.getKey()).append(": ").append(entry.getValue());
        }
        return text.toString();
    }
}
