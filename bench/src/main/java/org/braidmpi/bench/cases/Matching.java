package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Traffic;

/** A ping-pong through a standing queue. Tags come in random order, so neither end of the queue is favoured. */
abstract class Matching extends Case {
    final int partner;
    final int depth;
    private final int[] out = new int[1];
    private int seed;

    Matching(Traffic traffic) throws MPIException {
        super(traffic);
        partner = traffic.partner();
        depth = partner < 0 ? 0 : traffic.size();
    }

    @Override
    public final int operationsPerStep() {
        return 2;
    }

    final int nextTag() {
        seed = seed * 1664525 + 1013904223;
        return (int) ((Integer.toUnsignedLong(seed) * depth) >>> 32);
    }

    /** Sends a message that holds its own tag. */
    final void put(int tag) throws MPIException {
        out[0] = tag;
        world.send(out, 1, MPI.INT, partner, tag);
    }

    final void expect(int[] message, int tag) {
        if (message[0] != tag) {
            throw new IllegalStateException("on rank " + rank + ", tag " + tag + " matched message " + message[0]);
        }
    }
}
