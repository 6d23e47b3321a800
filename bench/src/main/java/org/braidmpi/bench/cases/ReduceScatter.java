package org.braidmpi.bench.cases;

import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Each rank gets the sum of one block. The size is that of a block. */
final class ReduceScatter extends Case {
    private final Payload out;
    private final Payload in;
    private final int[] counts = new int[ranks];

    ReduceScatter(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), ranks);
        in = traffic.newPayload(traffic.size(), 1);
        Arrays.fill(counts, out.count);
    }

    @Override
    public void step() throws MPIException {
        for (int dest = 0; dest < ranks; dest++) {
            out.write(dest, dest);
        }
        world.reduceScatter(out.data, in.data, counts, type, MPI.SUM);
        in.readSum(rank);
    }
}
