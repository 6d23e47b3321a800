package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Traffic;

/** Each receive takes one of many waiting messages, which the partner replaces. A further tag passes the turn. */
final class UnexpectedMatching extends Matching {
    private final int[] in = new int[1];

    UnexpectedMatching(Traffic traffic) throws MPIException {
        super(traffic);
        for (int tag = 0; tag < depth; tag++) {
            put(tag);
        }
    }

    @Override
    public void step() throws MPIException {
        if (partner < 0) {
            return;
        }
        int tag = nextTag();
        if (partner < rank) {
            take(depth);
        }
        take(tag);
        put(tag);
        put(depth);
        if (partner > rank) {
            take(depth);
        }
    }

    @Override
    public void close() throws MPIException {
        for (int tag = 0; tag < depth; tag++) {
            take(tag);
        }
    }

    private void take(int tag) throws MPIException {
        world.recv(in, 1, MPI.INT, partner, tag);
        expect(in, tag);
    }
}
