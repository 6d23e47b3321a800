package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A sum at one rank. Each rank is the root in turn, so that calls cannot run ahead of each other. */
final class Reduce extends Case {
    private final Payload out;
    private final Payload in;

    Reduce(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), 1);
    }

    @Override
    public int operationsPerStep() {
        return ranks;
    }

    @Override
    public void step() throws MPIException {
        for (int root = 0; root < ranks; root++) {
            out.write(0, root);
            world.reduce(out.data, in.data, out.count, type, MPI.SUM, root);
            if (rank == root) {
                in.readSum(root);
            }
        }
    }
}
