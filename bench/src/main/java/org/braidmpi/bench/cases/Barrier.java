package org.braidmpi.bench.cases;

import mpi.MPIException;
import org.braidmpi.bench.worker.Traffic;

/** Barriers, one after another. */
final class Barrier extends Case {
    Barrier(Traffic traffic) throws MPIException {
        super(traffic);
    }

    @Override
    public void step() throws MPIException {
        world.barrier();
    }
}
