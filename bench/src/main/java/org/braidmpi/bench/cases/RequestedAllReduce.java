package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;
import org.jspecify.annotations.Nullable;

/** A sum at every rank, by a nonblocking or a persistent request that is waited for at once. */
final class RequestedAllReduce extends Case {
    private final Payload out;
    private final Payload in;
    private final @Nullable Prequest persistent;

    RequestedAllReduce(Traffic traffic, boolean persistent) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), 1);
        this.persistent = persistent ? world.allReduceInit(out.data, in.data, out.count, type, MPI.SUM) : null;
    }

    @Override
    public void step() throws MPIException {
        out.write(0, 0);
        if (persistent == null) {
            world.iAllReduce(out.data, in.data, out.count, type, MPI.SUM).waitFor();
        } else {
            persistent.start();
            persistent.waitFor();
        }
        in.readSum(0);
    }

    @Override
    public void close() throws MPIException {
        if (persistent != null) {
            persistent.free();
        }
    }
}
