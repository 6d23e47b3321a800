package org.braidmpi.bench.cases;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Rank 0 gives every other a task and takes the results as they come, with wildcard probes. The figure is a task's. */
final class Farm extends Case {
    private final Payload out;
    private final Payload in;

    /** Its own, or a wildcard would take the harness's messages. */
    private final Intracomm farm = world.dup();

    Farm(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), 1);
    }

    @Override
    public int operationsPerStep() {
        return ranks - 1;
    }

    @Override
    public void step() throws MPIException {
        if (rank != 0) {
            receiveAny();
            send(0, rank);
            return;
        }
        for (int worker = 1; worker < ranks; worker++) {
            send(worker, worker);
        }
        for (int worker = 1; worker < ranks; worker++) {
            receiveAny();
        }
    }

    private void send(int dest, int task) throws MPIException {
        out.write(0, task);
        farm.send(out.data, out.count, type, dest, task);
    }

    private void receiveAny() throws MPIException {
        Status found = farm.probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
        farm.recv(in.data, found.getCount(type), type, found.getSource(), found.getTag());
        in.read(0, found.getSource(), found.getTag());
    }

    @Override
    public void close() throws MPIException {
        farm.free();
    }
}
