package org.braidmpi.testing;

import java.util.Random;
import java.util.SplittableRandom;

/** The seed of this test run. Replay a run with {@code -Dseed=N}. */
public final class Seed {
    public static final long VALUE = Long.getLong("seed", System.nanoTime() & 0xffff_ffffL);

    private Seed() {}

    /** A generator that gives the same numbers to every caller, so that ranks can agree without talking. */
    public static Random random() {
        return random(0);
    }

    /** As {@link #random()}, but different for each {@code stream}. */
    public static Random random(long stream) {
        return new Random(new SplittableRandom(VALUE + 0x9e37_79b9L * stream).nextLong());
    }
}
