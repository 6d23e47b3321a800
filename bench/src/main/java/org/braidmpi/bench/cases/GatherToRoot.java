package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A block from every rank to one. Each rank is the root in turn, so that calls cannot run ahead of each other. */
final class GatherToRoot extends Case {
    private final Payload out;
    private final Payload in;

    GatherToRoot(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), ranks);
    }

    @Override
    public int operationsPerStep() {
        return ranks;
    }

    @Override
    public void step() throws MPIException {
        for (int root = 0; root < ranks; root++) {
            out.write(0, root);
            world.gather(out.data, out.count, type, in.data, in.count, type, root);
            for (int source = 0; rank == root && source < ranks; source++) {
                in.read(source, source, root);
            }
        }
    }
}
