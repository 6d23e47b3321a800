package org.braidmpi.core.bootstrap;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The processes that a rank can name. A peer is an index into this table; for the ranks of the same job it equals the
 * rank in MPI_COMM_WORLD. Any thread may read it.
 */
public final class Peers {
    private static final String HOST_KEY = "host";

    private final Bootstrap bootstrap;
    private final JobLayout layout;

    /** Publishes this rank's host name. */
    public Peers(Bootstrap bootstrap) {
        this.bootstrap = bootstrap;
        this.layout = bootstrap.layout();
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
