package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A block from one rank to each. Each rank is the root in turn, so that calls cannot run ahead of each other. */
final class ScatterFromRoot extends Case {
    private final Payload out;
    private final Payload in;

    ScatterFromRoot(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), ranks);
        in = traffic.newPayload(traffic.size(), 1);
    }

    @Override
    public int operationsPerStep() {
        return ranks;
    }

    @Override
    public void step() throws MPIException {
        for (int root = 0; root < ranks; root++) {
            for (int dest = 0; rank == root && dest < ranks; dest++) {
                out.write(dest, dest);
            }
            world.scatter(out.data, out.count, type, in.data, in.count, type, root);
            in.read(0, root, rank);
        }
    }
}
