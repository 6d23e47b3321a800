package org.braidmpi.bench.cases;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;

/** What every operation starts from. To add one, see {@link Benchmark}. */
abstract class Case implements Workload {
    final Intracomm world = MPI.COMM_WORLD;
    final int rank = world.getRank();
    final int ranks = world.getSize();

    /** The type of the payloads of the traffic's size. */
    final Datatype type;

    Case(Traffic traffic) throws MPIException {
        type = traffic.size() % Double.BYTES == 0 ? MPI.DOUBLE : MPI.BYTE;
    }
}
