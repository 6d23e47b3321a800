package org.braidmpi.rte.bootstrap;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.CallNames;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.codec.FieldWriter;
import org.jspecify.annotations.Nullable;

/**
 * The processes that a rank can name. A peer is an index into this table; for the ranks of the same job it equals the
 * rank in MPI_COMM_WORLD. Connected peers, the processes of spawned and connected jobs, follow in the order in which
 * this rank met them, so their numbers mean nothing to another rank. Any thread may use it.
 */
public final class Peers {
    private static final String HOST_KEY = "host";

    private final Membership bootstrap;
    private final JobLayout layout;
    private final Secret secret;
    private final Map<Integer, Entry> connectedPeers = new ConcurrentHashMap<>();
    private final Map<Long, OtherJob> otherJobs = new ConcurrentHashMap<>();
    private volatile int connectedPeersMet;
    private volatile CallNames names = CallNames.MPI;

    private record Entry(ConnectedProcess connectedPeer, int node, boolean sameMachine) {}

    /** This rank's numbers for the ranks and hosts of another job. */
    private static final class OtherJob {
        final Map<Integer, Integer> peers = new ConcurrentHashMap<>();
        final Map<Integer, Integer> nodes = new HashMap<>();
    }

    /** Publishes this rank's host name. */
    public Peers(Membership bootstrap) {
        this.bootstrap = bootstrap;
        this.layout = bootstrap.layout();
        this.secret = new Secret(bootstrap.secret());
        bootstrap.put(HOST_KEY, layout.hostName().getBytes(StandardCharsets.UTF_8));
    }

    /** How messages to the user name this rank's calls. */
    public CallNames names() {
        return names;
    }

    public void setNames(CallNames newNames) {
        names = newNames;
    }

    public JobLayout layout() {
        return layout;
    }

    public int self() {
        return layout.rank();
    }

    public int count() {
        return layout.size() + connectedPeersMet;
    }

    public boolean isOfOtherJob(int peer) {
        return peer >= layout.size();
    }

    public long job(int peer) {
        return isOfOtherJob(peer) ? connectedPeer(peer).job() : layout.jobId();
    }

    /** The peer's rank in its own MPI_COMM_WORLD. */
    public int rank(int peer) {
        return isOfOtherJob(peer) ? connectedPeer(peer).rank() : peer;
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
    public synchronized int add(ConnectedProcess connectedPeer) {
        int known = find(connectedPeer.job(), connectedPeer.rank());
        if (known >= 0) {
            return known;
        }
        if (connectedPeer.job() == layout.jobId()) {
            throw new IllegalArgumentException("this job has no rank " + connectedPeer.rank());
        }
        int peer = count();
        OtherJob other = otherJobs.computeIfAbsent(connectedPeer.job(), job -> new OtherJob());
        int node = other.nodes.computeIfAbsent(connectedPeer.node(), theirs -> peer);
        connectedPeers.put(
                peer, new Entry(connectedPeer, node, connectedPeer.machine().equals(MachineIdentity.identity())));
        connectedPeersMet = peer + 1 - layout.size();
        other.peers.put(connectedPeer.rank(), peer);
        return peer;
    }

    /**
     * Drops all that is known of a connected peer. Its number is not given out again, since the program's groups may
     * hold it.
     */
    public synchronized void forget(int peer) {
        Entry entry = connectedPeers.remove(peer);
        OtherJob other =
                entry == null ? null : otherJobs.get(entry.connectedPeer().job());
        if (entry != null && other != null) {
            other.peers.remove(entry.connectedPeer().rank());
            if (other.peers.isEmpty()) {
                otherJobs.remove(entry.connectedPeer().job());
            }
        }
    }

    /** How many connected peers are not forgotten. */
    public int knownOfOtherJobs() {
        return connectedPeers.size();
    }

    /** This rank, for another job to {@link #add}. */
    public ConnectedProcess introduceSelf(Map<String, byte[]> published) {
        return new ConnectedProcess(
                layout.jobId(),
                self(),
                node(self()),
                layout.hostName(),
                MachineIdentity.identity(),
                secretForOtherJobs(),
                published);
    }

    /** From any thread: tells the user, in this rank's name, something that does not stop the job. */
    public void warn(String message) {
        Warnings.print(describe(self()) + ": " + message);
    }

    /** True at exactly one end of a pair. */
    public boolean precedes(int peer) {
        return isOfOtherJob(peer) ? layout.jobId() < job(peer) : self() < peer;
    }

    /** What both ends prove when this rank calls the peer. */
    public Secret secretToCall(int peer) {
        return isOfOtherJob(peer) ? connectedPeer(peer).secret() : secret;
    }

    /** What both ends prove when the peer calls this rank. */
    public Secret secretToAnswer(int peer) {
        return isOfOtherJob(peer) ? secretForOtherJobs() : secret;
    }

    private Secret secretForOtherJobs() {
        return secret.derive(new FieldWriter().text("guests of").integer(self()).toBytes());
    }

    /**
     * Peers of one job on one host have the same number, which is below {@link #count}. Jobs share no memory, so each
     * has its own numbers even on the same host.
     */
    public int node(int peer) {
        return isOfOtherJob(peer) ? entry(peer).node() : layout.nodes()[peer];
    }

    /** Whether the peer is of this job and on this host. */
    public boolean sameHost(int peer) {
        return node(peer) == node(self());
    }

    /** Whether loopback is known to reach the peer, whatever its job. */
    public boolean sameMachine(int peer) {
        return isOfOtherJob(peer) ? entry(peer).sameMachine() : sameHost(peer);
    }

    /** What the peer published during its Init, or null. This may ask the launcher, so keep the answer. */
    public byte @Nullable [] lookup(int peer, String key) {
        return isOfOtherJob(peer) ? connectedPeer(peer).published().get(key) : bootstrap.get(peer, key);
    }

    public String hostName(int peer) {
        if (isOfOtherJob(peer)) {
            return connectedPeer(peer).hostName();
        }
        if (sameHost(peer)) {
            return layout.hostName();
        }
        byte[] name = lookup(peer, HOST_KEY);
        return name == null ? "an unknown host" : new String(name, StandardCharsets.UTF_8);
    }

    /** For messages: "rank 3 on node7". */
    public String describe(int peer) {
        return "rank " + rank(peer) + (isOfOtherJob(peer) ? " of another job on " : " on ") + hostName(peer);
    }

    private ConnectedProcess connectedPeer(int peer) {
        return entry(peer).connectedPeer();
    }

    private Entry entry(int peer) {
        Entry entry = connectedPeers.get(peer);
        return entry != null
                ? entry
                : new Entry(
                        new ConnectedProcess(0, 0, 0, "a host that it has left", "", secretForOtherJobs(), Map.of()),
                        peer,
                        false);
    }
}
