package org.braidmpi.runtime.recording;

import org.jspecify.annotations.Nullable;

/** A thread that calls MPI, and the call that it is in. It changes inside the rank's lock. */
final class CallingThread {
    static final int NONE = -1;

    /** The thread's row in its rank's part of the timeline. */
    final int track;

    final String name;
    Thread thread;
    int depth;
    /**
     * Null between calls. The tracer reads this and the start from outside the rank's lock, to see calls that never
     * end.
     */
    @Nullable
    String call;

    long start;
    long bytes;
    long accessedBefore;
    /** Of the call's latest message. */
    int peer;

    int tag;

    CallingThread(int track, String name, Thread thread) {
        this.track = track;
        this.name = name;
        this.thread = thread;
    }
}
