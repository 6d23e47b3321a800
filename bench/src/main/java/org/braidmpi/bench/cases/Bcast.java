package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A broadcast. Each rank is the root in turn, so that calls cannot run ahead of each other. */
final class Bcast extends Case {
    private final Payload out;
    private final Payload in;

    Bcast(Traffic traffic) throws MPIException {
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
            if (rank == root) {
                out.write(0, 0);
                world.bcast(out.data, out.count, type, root);
            } else {
                world.bcast(in.data, in.count, type, root);
                in.read(0, root, 0);
            }
        }
    }
}
