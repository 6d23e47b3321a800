package org.braidmpi.bench.worker;

/** What the payloads of one workload share: their size and kind, the step's number, and how much is touched. */
public final class Traffic {
    enum Touch {
        NONE,
        /** One element of every cache line: it costs the caches what a full rewrite does, in either language. */
        LINES,
        ALL
    }

    private static final int LINE_BYTES = 64;

    final Job job;
    final int rank;
    final int ranks;
    final boolean direct;
    private final int size;
    Touch touch;
    long step;

    Traffic(Job job, int size, boolean rewritten, boolean direct) {
        this.job = job;
        this.rank = job.rank();
        this.ranks = job.ranks();
        this.size = size;
        this.touch = rewritten ? Touch.LINES : Touch.NONE;
        this.direct = direct;
    }

    /** The bytes of one message, or whatever else the operation's size stands for. */
    public int size() {
        return size;
    }

    public Payload newPayload(int bytes, int blocks) {
        return new Payload(this, bytes, blocks);
    }

    /** Rank r of the lower half is paired with rank r of the upper half. An odd rank out has no partner: -1. */
    public int partner() {
        int half = ranks / 2;
        if (rank >= 2 * half) {
            return -1;
        }
        return rank < half ? rank + half : rank - half;
    }

    public boolean isTouched() {
        return touch != Touch.NONE;
    }

    /** How far apart the elements of this width are that a touched step writes and checks. */
    public int stride(int width) {
        return touch == Touch.ALL ? 1 : LINE_BYTES / width;
    }

    public void expect(int index, double found, double expected) {
        if (found != expected) {
            throw wrong(index, found, expected);
        }
    }

    private IllegalStateException wrong(int index, double found, double expected) {
        return new IllegalStateException("wrong payload on rank " + rank + " in step " + step + ": element " + index
                + " is " + found + ", not " + expected);
    }

    /** The value of element 0 of what a rank sends with that label in this step. */
    public long keyOf(int source, int label) {
        return step * 7 + source * 1009L + label * 31L;
    }
}
