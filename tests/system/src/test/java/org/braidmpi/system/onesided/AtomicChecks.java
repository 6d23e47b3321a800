package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** Accumulates and atomics, with all ranks on the same values at once. */
final class AtomicChecks {
    /** Several pieces of an accumulate, the last a short one. */
    private static final int LONG_COUNT = 7000;

    private AtomicChecks() {}

    static void ticketsAreUnique(Longs w, int rounds) throws MPIException {
        int[] drawn = new int[rounds * w.size];
        w.win.lockAll(0);
        for (int round = 0; round < rounds; round++) {
            drawn[(int) w.fetchAndOp(1, 3, 1, MPI.SUM)]++;
        }
        w.win.unlockAll();
        MPI.COMM_WORLD.allReduce(drawn, drawn.length, MPI.INT, MPI.SUM);
        assertTrue(Arrays.stream(drawn).allMatch(times -> times == 1));
    }

    static void swapsMakeACounter(Longs w, int rounds) throws MPIException {
        long[] old = new long[1];
        w.win.lockAll(0);
        long guess = 0;
        for (int done = 0; done < rounds; ) {
            w.win.compareAndSwap(new long[] {guess + 1}, new long[] {guess}, old, MPI.LONG, 0, w.at(0, 2));
            w.win.flush(0);
            done += old[0] == guess ? 1 : 0;
            guess = old[0] == guess ? guess + 1 : old[0];
        }
        w.barrier();
        assertEquals((long) rounds * w.size, w.fetchAndOp(0, 2, 0, MPI.NO_OP));
        w.win.unlockAll();
    }

    static void longAndSingleAccumulatesMix(Longs w, int rounds) throws MPIException {
        long[] ones = new long[LONG_COUNT];
        long[] old = new long[LONG_COUNT];
        Arrays.fill(ones, 1);
        w.win.lockAll(0);
        for (int round = 0; round < rounds; round++) {
            w.win.accumulate(ones, LONG_COUNT, MPI.LONG, 0, w.at(0, 0), LONG_COUNT, MPI.LONG, MPI.SUM);
            w.win.getAccumulate(
                    ones,
                    LONG_COUNT,
                    MPI.LONG,
                    old,
                    LONG_COUNT,
                    MPI.LONG,
                    0,
                    w.at(0, 0),
                    LONG_COUNT,
                    MPI.LONG,
                    MPI.SUM);
            w.fetchAndOp(0, 0, 1, MPI.SUM);
            long ownSoFar = 2L * round + 1;
            assertTrue(Arrays.stream(old).allMatch(value -> value >= ownSoFar));
        }
        w.win.unlockAll();
        w.barrier();
        for (int i = 0; w.rank == 0 && i <= LONG_COUNT; i++) {
            assertEquals((i == 0 ? 3L : i < LONG_COUNT ? 2L : 0L) * rounds * w.size, w.own.get(i), "long " + i);
        }
    }

    static void accumulatesKeepTheirOrder(Longs w, int rounds) throws MPIException {
        long[][] old = new long[rounds][1];
        w.win.lock(MPI.LOCK_SHARED, w.next, 0);
        for (int round = 0; round < rounds; round++) {
            w.win.accumulate(new long[] {round}, 1, MPI.LONG, w.next, w.at(w.next, 0), 1, MPI.LONG, MPI.REPLACE);
            w.win.fetchAndOp(new long[] {-1}, old[round], MPI.LONG, w.next, w.at(w.next, 0), MPI.PROD);
        }
        assertEquals(1 - rounds, w.fetchAndOp(w.next, 0, 0, MPI.NO_OP));
        w.win.unlock(w.next);
        for (int round = 0; round < rounds; round++) {
            assertEquals(round, old[round][0]);
        }
    }

    static void everyWidthSwapsOnlyItsBytes(Longs w) throws MPIException {
        Datatype[] types = {MPI.BYTE, MPI.SHORT, MPI.INT, MPI.LONG};
        w.win.lock(MPI.LOCK_EXCLUSIVE, w.next, 0);
        for (int i = 0; i < types.length; i++) {
            ByteBuffer ones = Longs.direct(8).putLong(0, -1);
            ByteBuffer zeros = Longs.direct(8);
            ByteBuffer old = Longs.direct(8);
            ByteBuffer expected = Longs.direct(8);
            for (int at = 0; at < 1 << i; at++) {
                expected.put(at, (byte) -1);
            }
            w.win.compareAndSwap(ones, zeros, old, types[i], w.next, w.at(w.next, i));
            w.win.compareAndSwap(zeros, zeros, old.slice(), types[i], w.next, w.at(w.next, i + 4));
            w.win.flush(w.next);
            assertEquals(expected.getLong(0), w.get(w.next, i));
            w.win.compareAndSwap(zeros, ones, old, types[i], w.next, w.at(w.next, i));
            w.win.flush(w.next);
            assertEquals(expected, old);
            assertEquals(0, w.get(w.next, i));
        }
        w.win.unlock(w.next);
    }

    /** A pair packs to 12 bytes, so fragments end inside items. */
    static void pairsAndRealsCombine(Longs w) throws MPIException {
        int pairs = 2500;
        ByteBuffer mine = Longs.direct(16 * pairs);
        for (int i = 0; i < pairs; i++) {
            mine.putDouble(16 * i, (i + w.rank) % w.size + 1).putInt(16 * i + 8, w.rank);
        }
        w.win.fence(0);
        w.win.accumulate(mine, pairs, MPI.DOUBLE_INT, 1, w.at(1, 0), pairs, MPI.DOUBLE_INT, MPI.MAXLOC);
        w.win.accumulate(new double[] {0.5}, 1, MPI.DOUBLE, 0, w.at(0, 0), 1, MPI.DOUBLE, MPI.SUM);
        w.win.fence(MPI.MODE_NOSUCCEED);
        if (w.rank == 0) {
            assertEquals(0.5 * w.size, Double.longBitsToDouble(w.own.get(0)));
        }
        for (int i = 0; w.rank == 1 && i < pairs; i++) {
            assertEquals(w.size, Double.longBitsToDouble(w.own.get(2 * i)));
            assertEquals(
                    w.size - 1 - i % w.size,
                    Longs.direct(8).putLong(0, w.own.get(2 * i + 1)).getInt(0));
        }
    }

    static void aShortOriginFetchesAll(Longs w) throws MPIException {
        long[] old = new long[3];
        w.win.lock(MPI.LOCK_EXCLUSIVE, w.next, 0);
        w.win.put(new long[] {1, 2, 3}, 3, MPI.LONG, w.next, w.at(w.next, 0), 5, MPI.LONG);
        w.win.flush(w.next);
        w.win.getAccumulate(
                new long[] {10}, 1, MPI.LONG, old, 3, MPI.LONG, w.next, w.at(w.next, 0), 3, MPI.LONG, MPI.SUM);
        w.win.flush(w.next);
        assertArrayEquals(new long[] {1, 2, 3}, old);
        w.win.getAccumulate(null, 0, null, old, 3, MPI.LONG, w.next, w.at(w.next, 0), 3, MPI.LONG, MPI.NO_OP);
        w.win.unlock(w.next);
        assertArrayEquals(new long[] {11, 2, 3}, old);
    }
}
