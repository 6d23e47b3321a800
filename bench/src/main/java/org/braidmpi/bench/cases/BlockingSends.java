package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Blocking sends one after another, and an empty answer. The figure is the time a message. */
final class BlockingSends extends Case {
    private static final int WINDOW = 64;

    private final Payload data;
    private final int partner;

    BlockingSends(Traffic traffic) throws MPIException {
        super(traffic);
        data = traffic.newPayload(traffic.size(), 1);
        partner = traffic.partner();
    }

    @Override
    public int operationsPerStep() {
        return WINDOW * (ranks / 2);
    }

    @Override
    public void step() throws MPIException {
        if (partner > rank) {
            for (int i = 0; i < WINDOW; i++) {
                data.write(0, i);
                world.send(data.data, data.count, type, partner, 0);
            }
            world.recv(null, 0, MPI.BYTE, partner, 1);
        } else if (partner >= 0) {
            for (int i = 0; i < WINDOW; i++) {
                world.recv(data.data, data.count, type, partner, 0);
                data.read(0, partner, i);
            }
            world.send(null, 0, MPI.BYTE, partner, 1);
        }
    }
}
