package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A sum at every rank. */
final class AllReduce extends Case {
    private final Payload out;
    private final Payload in;

    AllReduce(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), 1);
    }

    @Override
    public void step() throws MPIException {
        out.write(0, 0);
        world.allReduce(out.data, in.data, out.count, type, MPI.SUM);
        in.readSum(0);
    }
}
