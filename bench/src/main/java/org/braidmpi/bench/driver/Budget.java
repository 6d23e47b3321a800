package org.braidmpi.bench.driver;

/**
 * How long a cell is measured.
 *
 * @param millis each contender's time in each round
 * @param warmMillis the most that a contender may take to warm up
 */
public record Budget(int rounds, int millis, int warmMillis) {
    /** A cell of very long operations starts no further round after this time. */
    long cellNanos() {
        return 3_000_000_000L + 20L * rounds * millis * 1_000_000;
    }

    int patienceSeconds() {
        return 90 + millis / 100 + warmMillis / 500;
    }
}
