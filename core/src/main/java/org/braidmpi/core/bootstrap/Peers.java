package org.braidmpi.core.bootstrap;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.core.net.Machine;
import org.braidmpi.core.net.Secret;
import org.jspecify.annotations.Nullable;

/**
 * The processes that a rank can name. A peer is an index into this table; for the ranks of the same job it equals the
 * rank in MPI_COMM_WORLD. Guests, the processes of spawned and connected jobs, follow in the order in which this rank
 * met them, so their numbers mean nothing to another rank. Any thread may use it.
 */
public final class Peers {
    private static final String HOST_KEY = "host";

    private final Bootstrap bootstrap;
    private final JobLayout layout;
    private final Secret secret;
    private final Map<Integer, Entry> guests = new ConcurrentHashMap<>();
    private final Map<Long, OtherJob> otherJobs = new ConcurrentHashMap<>();
    private volatile int guestsMet;

    private record Entry(Guest guest, int node, boolean sameMachine) {}

    /** This rank's numbers for the ranks and hosts of another job. */
    private static final class OtherJob {
        final Map<Integer, Integer> peers = new ConcurrentHashMap<>();
        final Map<Integer, Integer> nodes = new HashMap<>();
    }

    /** Publishes this rank's host name. */
    public Peers(Bootstrap bootstrap) {
        this.bootstrap = bootstrap;
        this.layout = bootstrap.layout();
        this.secret = new Secret(bootstrap.secret());
        bootstrap.put(HOST_KEY, layout.hostName().getBytes(StandardCharsets.UTF_8));
    }

    public JobLayout layout() {
        return layout;
    }

    public int self() {
        return layout.rank();
    }

    public int count() {
        return layout.size() + guestsMet;
    }

    public boolean isGuest(int peer) {
        return peer >= layout.size();
    }

    public long job(int peer) {
        return isGuest(peer) ? guest(peer).job() : layout.jobId();
    }

    /** The peer's rank in its own MPI_COMM_WORLD. */
    public int rank(int peer) {
        return isGuest(peer) ? guest(peer).rank() : peer;
    }

    /** The peer that is this rank of that job, or -1. */
    public int find(long job, int rank) {
        if (job == layout.jobId()) {
            return rank >= 0 && rank < layout.size() ? rank : -1;
        }
        OtherJob other = otherJobs.get(job);
        return other == null ? -1 : other.peers.getOrDefault(rank, -1);
    }

    /** Returns the peer that the process is, adding it unless it is known. */
    public synchronized int add(Guest guest) {
        int known = find(guest.job(), guest.rank());
        if (known >= 0) {
            return known;
        }
        if (guest.job() == layout.jobId()) {
            throw new IllegalArgumentException("this job has no rank " + guest.rank());
        }
        int peer = count();
        OtherJob other = otherJobs.computeIfAbsent(guest.job(), job -> new OtherJob());
        int node = other.nodes.computeIfAbsent(guest.node(), theirs -> peer);
        guests.put(peer, new Entry(guest, node, guest.machine().equals(Machine.identity())));
        guestsMet = peer + 1 - layout.size();
        other.peers.put(guest.rank(), peer);
        return peer;
    }

    /**
     * Drops all that is known of a guest. Its number is not given out again, since the program's groups may hold it.
     */
    public synchronized void forget(int peer) {
        Entry entry = guests.remove(peer);
        OtherJob other = entry == null ? null : otherJobs.get(entry.guest().job());
        if (entry != null && other != null) {
            other.peers.remove(entry.guest().rank());
            if (other.peers.isEmpty()) {
                otherJobs.remove(entry.guest().job());
            }
        }
    }

    /** How many guests are not forgotten. */
    public int knownGuests() {
        return guests.size();
    }

    /** This rank, for another job to {@link #add}. */
    public Guest introduceSelf(Map<String, byte[]> published) {
        return new Guest(
                layout.jobId(), self(), node(self()), layout.hostName(), Machine.identity(), guestSecret(), published);
    }

    /** True at exactly one end of a pair. */
    public boolean precedes(int peer) {
        return isGuest(peer) ? layout.jobId() < job(peer) : self() < peer;
    }

    /** What both ends prove when this rank calls the peer. */
    public Secret secretToCall(int peer) {
        return isGuest(peer) ? guest(peer).secret() : secret;
    }

    /** What both ends prove when the peer calls this rank. */
    public Secret secretToAnswer(int peer) {
        return isGuest(peer) ? guestSecret() : secret;
    }

    private Secret guestSecret() {
        return secret.derive(new FieldWriter().text("guests of").integer(self()).toBytes());
    }

    /**
     * Peers of one job on one host have the same number, which is below {@link #count}. Jobs share no memory, so each
     * has its own numbers even on the same host.
     */
    public int node(int peer) {
        return isGuest(peer) ? entry(peer).node() : layout.nodes()[peer];
    }

    /** Whether the peer is of this job and on this host. */
    public boolean sameHost(int peer) {
        return node(peer) == node(self());
    }

    /** Whether loopback is known to reach the peer, whatever its job. */
    public boolean sameMachine(int peer) {
        return isGuest(peer) ? entry(peer).sameMachine() : sameHost(peer);
    }

    /** What the peer published during its Init, or null. This may ask the launcher, so keep the answer. */
    public byte @Nullable [] lookup(int peer, String key) {
        return isGuest(peer) ? guest(peer).published().get(key) : bootstrap.get(peer, key);
    }

    public String hostName(int peer) {
        if (isGuest(peer)) {
            return guest(peer).hostName();
        }
        if (sameHost(peer)) {
            return layout.hostName();
        }
        byte[] name = lookup(peer, HOST_KEY);
        return name == null ? "an unknown host" : new String(name, StandardCharsets.UTF_8);
    }

    /** For messages: "rank 3 on node7". */
    public String describe(int peer) {
        return "rank " + rank(peer) + (isGuest(peer) ? " of another job on " : " on ") + hostName(peer);
    }

    private Guest guest(int peer) {
        return entry(peer).guest();
    }

    private Entry entry(int peer) {
        Entry entry = guests.get(peer);
        return entry != null
                ? entry
                : new Entry(new Guest(0, 0, 0, "a host that it has left", "", guestSecret(), Map.of()), peer, false);
    }
}
