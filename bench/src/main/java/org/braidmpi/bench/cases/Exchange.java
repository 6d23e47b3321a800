package org.braidmpi.bench.cases;

import java.util.Arrays;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Nonblocking messages to and from both neighbours in a ring, and one wait for all four. */
final class Exchange extends Case {
    private final int[] neighbors = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    private final Payload[] out = new Payload[2];
    private final Payload[] in = new Payload[2];
    private final Request[] requests = new Request[4];

    Exchange(Traffic traffic) throws MPIException {
        super(traffic);
        Arrays.setAll(out, side -> traffic.newPayload(traffic.size(), 1));
        Arrays.setAll(in, side -> traffic.newPayload(traffic.size(), 1));
    }

    @Override
    public void step() throws MPIException {
        for (int side = 0; side < 2; side++) {
            requests[side] = world.iRecv(in[side].data, in[side].count, type, neighbors[side], 1 - side);
        }
        for (int side = 0; side < 2; side++) {
            out[side].write(0, side);
            requests[2 + side] = world.iSend(out[side].data, out[side].count, type, neighbors[side], side);
        }
        Request.waitAll(requests);
        for (int side = 0; side < 2; side++) {
            in[side].read(0, neighbors[side], 1 - side);
        }
    }
}
