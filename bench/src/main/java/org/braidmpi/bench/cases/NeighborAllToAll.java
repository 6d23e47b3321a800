package org.braidmpi.bench.cases;

import mpi.CartComm;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A block to each neighbour in a ring. Both are alike, since libraries differ on their order where the two are one. */
final class NeighborAllToAll extends Case {
    private final Payload out;
    private final Payload in;
    private final CartComm ring = world.createCart(new int[] {ranks}, new boolean[] {true}, false);

    NeighborAllToAll(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 2);
        in = traffic.newPayload(traffic.size(), 2);
    }

    @Override
    public void step() throws MPIException {
        out.write(0, 0);
        out.write(1, 0);
        ring.neighborAllToAll(out.data, out.count, type, in.data, in.count, type);
        in.read(0, (rank + ranks - 1) % ranks, 0);
        in.read(1, (rank + 1) % ranks, 0);
    }

    @Override
    public void close() throws MPIException {
        ring.free();
    }
}
