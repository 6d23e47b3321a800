package org.braidmpi.bench.worker;

/** One operation at one size, ready to be repeated. Every rank makes the same number of steps. */
public interface Workload {
    void step() throws Exception;

    /** What a step's time is divided by: 2 for a round trip, say. */
    default int operationsPerStep() {
        return 1;
    }

    /** Leaves no message or handle behind. */
    default void close() throws Exception {}
}
