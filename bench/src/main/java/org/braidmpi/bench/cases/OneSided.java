package org.braidmpi.bench.cases;

import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;

/** One access and its flush, from each rank of the lower half to its partner, who waits inside MPI meanwhile. */
final class OneSided extends Case {
    enum Access {
        PUT,
        GET,
        FETCH_AND_OP
    }

    private final Access access;
    private final Payload origin;
    private final Win win;
    private final int target;
    private final long[] one = {1};
    private final long[] old = {-1};

    /** A window that is not allocated lies over a payload: an array, or a buffer from MPI.newXxxBuffer. */
    private OneSided(Traffic traffic, Access access, boolean allocated) throws MPIException {
        super(traffic);
        this.access = access;
        int size = access == Access.FETCH_AND_OP ? Long.BYTES : traffic.size();
        origin = traffic.newPayload(size, 1);
        win = allocated
                ? Win.allocate(size, 1, MPI.INFO_NULL, world)
                : new Win(traffic.newPayload(size, 1).data, origin.count, 1, MPI.INFO_NULL, world);
        target = traffic.partner() > rank ? traffic.partner() : -1;
        win.lockAll(0);
    }

    static Workload allocated(Traffic traffic, Access access) throws MPIException {
        return new OneSided(traffic, access, true);
    }

    static Workload created(Traffic traffic, Access access) throws MPIException {
        return new OneSided(traffic, access, false);
    }

    @Override
    public void step() throws MPIException {
        if (target < 0) {
            return;
        }
        long expected = old[0] + 1;
        switch (access) {
            case PUT -> {
                origin.write(0, 0);
                win.put(origin.data, origin.count, type, target, 0, origin.count, type);
            }
            case GET -> win.get(origin.data, origin.count, type, target, 0, origin.count, type);
            case FETCH_AND_OP -> win.fetchAndOp(one, old, MPI.LONG, target, 0, MPI.SUM);
        }
        win.flush(target);
        if (access == Access.FETCH_AND_OP && old[0] != expected) {
            throw new IllegalStateException("the counter was " + old[0] + ", not " + expected);
        }
    }

    @Override
    public void close() throws MPIException {
        win.unlockAll();
        win.free();
    }
}
