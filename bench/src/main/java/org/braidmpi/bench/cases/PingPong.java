package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A message there and one back. The figure is the time of one way. */
final class PingPong extends Case {
    private final Payload out;
    private final Payload in;
    private final int partner;

    PingPong(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), 1);
        partner = traffic.partner();
    }

    @Override
    public int operationsPerStep() {
        return 2;
    }

    @Override
    public void step() throws MPIException {
        if (partner > rank) {
            send();
            receive();
        } else if (partner >= 0) {
            receive();
            send();
        }
    }

    private void send() throws MPIException {
        out.write(0, 0);
        world.send(out.data, out.count, type, partner, 0);
    }

    private void receive() throws MPIException {
        world.recv(in.data, in.count, type, partner, 0);
        in.read(0, partner, 0);
    }
}
