package org.braidmpi.bench.cases;

import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** A window of nonblocking messages, each in its own buffer, and an empty answer. The figure is the time a message. */
final class Streaming extends Case {
    private static final int MAX_WINDOW = 64;
    private static final int WINDOW_BYTES = 8 << 20;

    private final Payload[] slots;
    private final Request[] requests;
    private final int partner;

    Streaming(Traffic traffic) throws MPIException {
        super(traffic);
        int window = Math.max(2, Math.min(MAX_WINDOW, WINDOW_BYTES / Math.max(1, traffic.size())));
        slots = new Payload[window];
        Arrays.setAll(slots, i -> traffic.newPayload(traffic.size(), 1));
        requests = new Request[window];
        partner = traffic.partner();
    }

    @Override
    public int operationsPerStep() {
        return slots.length * (ranks / 2);
    }

    @Override
    public void step() throws MPIException {
        if (partner > rank) {
            send();
        } else if (partner >= 0) {
            receive();
        }
    }

    private void send() throws MPIException {
        for (int i = 0; i < slots.length; i++) {
            slots[i].write(0, i);
            requests[i] = world.iSend(slots[i].data, slots[i].count, type, partner, 0);
        }
        Request.waitAll(requests);
        world.recv(null, 0, MPI.BYTE, partner, 1);
    }

    private void receive() throws MPIException {
        for (int i = 0; i < slots.length; i++) {
            requests[i] = world.iRecv(slots[i].data, slots[i].count, type, partner, 0);
        }
        Request.waitAll(requests);
        for (int i = 0; i < slots.length; i++) {
            slots[i].read(0, partner, i);
        }
        world.send(null, 0, MPI.BYTE, partner, 1);
    }
}
