package org.braidmpi.bench.cases;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.floor.BarePingPong;
import org.braidmpi.bench.worker.Harness;
import org.braidmpi.bench.worker.Job;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;

/** The program that the ranks of a benchmark run. */
public final class Worker implements Job {
    /** If it is set, the worker and its twin ask for THREAD_MULTIPLE, which would slow their other operations. */
    public static final String THREADS_VARIABLE = "BRAID_BENCH_THREADS";

    private final int rank = MPI.COMM_WORLD.getRank();
    private final int ranks = MPI.COMM_WORLD.getSize();

    Worker() throws MPIException {}

    public static void main(String[] args) throws Exception {
        MPI.InitThread(args, System.getenv(THREADS_VARIABLE) == null ? MPI.THREAD_SINGLE : MPI.THREAD_MULTIPLE);
        new Harness(new Worker()).serve(System.in, System.out);
        MPI.Finalize();
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int ranks() {
        return ranks;
    }

    @Override
    public void send(double[] values, int dest) throws MPIException {
        MPI.COMM_WORLD.send(values, values.length, MPI.DOUBLE, dest, CONTROL_TAG);
    }

    @Override
    public void receive(double[] values, int source) throws MPIException {
        MPI.COMM_WORLD.recv(values, values.length, MPI.DOUBLE, source, CONTROL_TAG);
    }

    @Override
    public ByteBuffer newBytes(int count) {
        return MPI.newByteBuffer(count);
    }

    @Override
    public DoubleBuffer newDoubles(int count) {
        return MPI.newDoubleBuffer(count);
    }

    @Override
    public Workload open(String operation, Traffic traffic) throws Exception {
        String bare = System.getenv(BarePingPong.VARIABLE);
        return bare != null
                ? new BarePingPong(traffic, bare)
                : Benchmark.named(operation).open(traffic);
    }
}
