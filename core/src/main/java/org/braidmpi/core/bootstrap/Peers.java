package org.braidmpi.core.bootstrap;

import java.nio.charset.StandardCharsets;
import org.braidmpi.core.net.Secret;
import org.jspecify.annotations.Nullable;

/**
 * The processes that a rank can name. A peer is an index into this table; for the ranks of the same job it equals the
 * rank in MPI_COMM_WORLD. Any thread may read it.
 */
public final class Peers {
    private static final String HOST_KEY = "host";

    private final Bootstrap bootstrap;
    private final JobLayout layout;
    private final Secret secret;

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
        return layout.size();
    }

    public long job(int peer) {
        return layout.jobId();
    }

    /** The peer's rank in its own MPI_COMM_WORLD. */
    public int rank(int peer) {
        return peer;
    }

    /** The peer that is this rank of that job, or -1. */
    public int find(long job, int rank) {
        return job == layout.jobId() && rank >= 0 && rank < layout.size() ? rank : -1;
    }

    /** True at exactly one end of a pair. */
    public boolean precedes(int peer) {
        return job(peer) == layout.jobId() ? self() < peer : layout.jobId() < job(peer);
    }

    /** What both ends prove when this rank calls the peer. */
    public Secret secretToCall(int peer) {
        return secret;
    }

    /** What both ends prove when the peer calls this rank. */
    public Secret secretToAnswer(int peer) {
        return secret;
    }

    /** Peers on one host have the same number. */
    public int node(int peer) {
        return layout.nodes()[peer];
    }

    public boolean sameHost(int peer) {
        return node(peer) == node(self());
    }

    /** What the peer published during its Init, or null. This may ask the launcher, so keep the answer. */
    public byte @Nullable [] lookup(int peer, String key) {
        return bootstrap.get(peer, key);
    }

    public String hostName(int peer) {
        if (sameHost(peer)) {
            return layout.hostName();
        }
        byte[] name = lookup(peer, HOST_KEY);
        return name == null ? "an unknown host" : new String(name, StandardCharsets.UTF_8);
    }

    /** For messages: "rank 3 on node7". */
    public String describe(int peer) {
        return "rank " + peer + " on " + hostName(peer);
    }
}
