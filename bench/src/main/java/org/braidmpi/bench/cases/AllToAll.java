package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A block of its own from every rank to every rank. The size is that of one block. */
final class AllToAll extends Case {
    private final Payload out;
    private final Payload in;

    AllToAll(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), ranks);
        in = traffic.newPayload(traffic.size(), ranks);
    }

    @Override
    public void step() throws MPIException {
        for (int dest = 0; dest < ranks; dest++) {
            out.write(dest, dest);
        }
        world.allToAll(out.data, out.count, type, in.data, in.count, type);
        for (int source = 0; source < ranks; source++) {
            in.read(source, source, rank);
        }
    }
}
