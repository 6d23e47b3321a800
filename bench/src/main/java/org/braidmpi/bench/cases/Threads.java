package org.braidmpi.bench.cases;

import java.util.Arrays;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;
import org.jspecify.annotations.Nullable;

/** Four threads of each rank play ping-pong at once, each with a tag of its own. The figure is the time a message. */
final class Threads extends Case {
    private static final int THREADS = 4;
    private static final int TRIPS = 32;

    private final Payload[] out = new Payload[THREADS];
    private final Payload[] in = new Payload[THREADS];
    private final Phaser gate = new Phaser(THREADS);
    private final int partner;
    private volatile @Nullable Exception failure;

    Threads(Traffic traffic) throws MPIException {
        super(traffic);
        partner = traffic.partner();
        Arrays.setAll(out, tag -> traffic.newPayload(traffic.size(), 1));
        Arrays.setAll(in, tag -> traffic.newPayload(traffic.size(), 1));
        IntStream.range(1, THREADS).forEach(tag -> {
            Thread thread = new Thread(() -> follow(tag));
            thread.setDaemon(true);
            thread.start();
        });
    }

    @Override
    public int operationsPerStep() {
        return 2 * TRIPS * THREADS;
    }

    @Override
    public void step() throws Exception {
        gate.arriveAndAwaitAdvance();
        makeTrips(0);
        gate.arriveAndAwaitAdvance();
        Exception thrown = failure;
        if (thrown != null) {
            throw thrown;
        }
    }

    private void follow(int tag) {
        try {
            while (gate.arriveAndAwaitAdvance() >= 0) {
                makeTrips(tag);
                gate.arriveAndAwaitAdvance();
            }
        } catch (MPIException | RuntimeException e) {
            failure = e;
            gate.forceTermination();
        }
    }

    private void makeTrips(int tag) throws MPIException {
        for (int trip = 0; trip < TRIPS && partner >= 0; trip++) {
            for (int leg = 0; leg < 2; leg++) {
                if ((leg == 0) == (partner > rank)) {
                    out[tag].write(0, trip * THREADS + tag);
                    world.send(out[tag].data, out[tag].count, type, partner, tag);
                } else {
                    world.recv(in[tag].data, in[tag].count, type, partner, tag);
                    in[tag].read(0, partner, trip * THREADS + tag);
                }
            }
        }
    }

    @Override
    public void close() {
        gate.forceTermination();
    }
}
