package org.braidmpi.bench.worker;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** The little that the harness needs of a dialect. */
public interface Job {
    /** No case uses this tag. */
    int CONTROL_TAG = Integer.MAX_VALUE;

    int rank();

    int ranks();

    void send(double[] values, int dest) throws Exception;

    void receive(double[] values, int source) throws Exception;

    /** A direct buffer in native order, from the library's own allocator. */
    ByteBuffer newBytes(int count);

    /** Likewise. */
    DoubleBuffer newDoubles(int count);

    /** Called on every rank. */
    Workload open(String operation, Traffic traffic) throws Exception;
}
