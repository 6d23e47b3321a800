package org.braidmpi.bench.programs;

import mpi.MPI;
import mpi.MPIException;

/** What a solver reports: its result, and its time for an iteration once it runs steadily. */
final class Pace {
    private static final int BLOCK = 100;

    private long mark = System.nanoTime();
    private double fastest = Double.POSITIVE_INFINITY;
    private int iterations;

    void iterationDone() {
        if (++iterations % BLOCK == 0) {
            long now = System.nanoTime();
            fastest = Math.min(fastest, (double) (now - mark) / BLOCK);
            mark = now;
        }
    }

    void report(double checksum) throws MPIException {
        double pace = iterations < BLOCK ? (double) (System.nanoTime() - mark) / iterations : fastest;
        if (MPI.COMM_WORLD.getRank() == 0) {
            System.out.println("@ pace=" + pace + " checksum=" + checksum);
        }
    }
}
