package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.bench.worker.Traffic;

/** Each message meets one of many posted receives, which is then posted again. */
final class PostedMatching extends Matching {
    private final Request[] requests = new Request[depth];
    private final int[][] inbox = new int[depth][1];

    PostedMatching(Traffic traffic) throws MPIException {
        super(traffic);
        for (int tag = 0; tag < depth; tag++) {
            post(tag);
        }
    }

    @Override
    public void step() throws MPIException {
        if (partner < 0) {
            return;
        }
        int tag = nextTag();
        if (partner > rank) {
            put(tag);
        }
        requests[tag].waitFor();
        expect(inbox[tag], tag);
        post(tag);
        if (partner < rank) {
            put(tag);
        }
    }

    @Override
    public void close() throws MPIException {
        for (int tag = 0; tag < depth; tag++) {
            put(tag);
        }
        Request.waitAll(requests);
    }

    private void post(int tag) throws MPIException {
        inbox[tag][0] = -1;
        requests[tag] = world.iRecv(inbox[tag], 1, MPI.INT, partner, tag);
    }
}
