package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.host.ThisHost;

/** The first exchange under a PMI launcher, which gives a rank what Braid's own launcher would have told it. */
record PmiStart(JobLayout layout, byte[] secret) {
    private static final String KEY = "braid-start";

    /** What each rank publishes. Only the id and the secret of rank 0 are used. */
    private record Introduction(String host, BitSet cpus, long jobId, byte[] secret) {
        static Introduction of(LauncherStore client, int rank) throws IOException {
            FieldReader in = new FieldReader(client.get(rank, KEY));
            int version = in.integer();
            if (version != BootstrapFrame.VERSION) {
                throw new IOException("rank " + rank + " speaks version " + version
                        + " of Braid's bootstrap, and this rank " + BootstrapFrame.VERSION);
            }
            return new Introduction(in.text(), BitSet.valueOf(in.bytes()), in.longInteger(), in.bytes());
        }
    }

    static PmiStart exchange(LauncherStore client, int seconds) throws IOException {
        int rank = client.rank();
        BitSet ownCpus = ThisHost.allowedCpus();
        FieldWriter own = new FieldWriter()
                .integer(BootstrapFrame.VERSION)
                .text(ThisHost.name())
                .bytes(ownCpus.toByteArray());
        own.longInteger(ThisHost.randomLong()).bytes(ThisHost.randomBytes(rank == 0 ? Bootstraps.SECRET_LENGTH : 0));
        client.put(KEY, own.toBytes());
        BlockingQueue<Boolean> released = new LinkedBlockingQueue<>();
        client.enterBarrier(new Runnable() {
            @Override
            public void run() {
                released.add(true);
            }
        });
        if (PmiClient.take(released, seconds) == null) {
            throw new IOException(
                    "some rank has not called MPI.Init after " + seconds + " s (the setting bootstrap_pmi_timeout)");
        }
        int[] nodes = nodes(client);
        BitSet hostCpus = new BitSet();
        int localRanks = 0;
        for (int other = 0; other < nodes.length; other++) {
            if (nodes[other] == nodes[rank]) {
                hostCpus.or(Introduction.of(client, other).cpus());
                localRanks++;
            }
        }
        // A rank that is bound to one core sees one processor. Only a quota makes it see fewer than its mask has.
        int visible = Runtime.getRuntime().availableProcessors();
        int cores = visible < ownCpus.cardinality() || localRanks == 1
                ? visible
                : Math.max(visible, hostCpus.cardinality());
        Introduction first = Introduction.of(client, 0);
        Bootstraps.checkSecret(first.secret());
        return new PmiStart(
                new JobLayout(
                        first.jobId(), rank, nodes, ThisHost.name(), cores, client.appNumber(), client.universeSize()),
                client.secretFrom(first.secret()));
    }

    /** From the launcher's mapping if it has one, and else from the host names of all ranks. */
    private static int[] nodes(LauncherStore client) throws IOException {
        int[] mapped = client.hostNumbers();
        Map<Object, Integer> numbers = new HashMap<>();
        int[] nodes = new int[client.size()];
        for (int rank = 0; rank < nodes.length; rank++) {
            Object host = mapped != null
                    ? mapped[rank]
                    : Introduction.of(client, rank).host();
            nodes[rank] = numbers.getOrDefault(host, numbers.size());
            numbers.put(host, nodes[rank]);
        }
        return nodes;
    }
}
