package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Every rank's block to every rank. The size is that of one block. */
final class AllGather extends Case {
    private final Payload out;
    private final Payload in;

    AllGather(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), ranks);
    }

    @Override
    public void step() throws MPIException {
        out.write(0, 0);
        world.allGather(out.data, out.count, type, in.data, in.count, type);
        for (int source = 0; source < ranks; source++) {
            in.read(source, source, 0);
        }
    }
}
