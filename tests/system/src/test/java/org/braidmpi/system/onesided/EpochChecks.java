package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.invoke.VarHandle;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;

/** Each way to synchronise, on three ranks or more. */
final class EpochChecks {
    private EpochChecks() {}

    static void fenceSeparatesRounds(Longs w, int rounds) throws MPIException {
        long[] got = new long[1];
        w.win.fence(MPI.MODE_NOPRECEDE);
        for (int round = 1; round <= rounds; round++) {
            w.put(w.next, 0, 1000L * round + w.rank);
            w.win.fence(0);
            assertEquals(1000L * round + w.previous, w.own.get(0));
            w.win.get(got, 1, MPI.LONG, w.next, w.at(w.next, 0), 1, MPI.LONG);
            w.win.fence(round == rounds ? MPI.MODE_NOSUCCEED : MPI.MODE_NOSTORE);
            assertEquals(1000L * round + w.rank, got[0]);
        }
    }

    static void postGuardsTheTarget(Longs w, int rounds) throws MPIException {
        Group origins = w.group(w.previous, w.rank);
        Group targets = w.group(w.next, w.rank);
        for (int round = 1; round <= rounds; round++) {
            // A put that came before the post would be wiped out here.
            w.own.put(0, -1).put(1, -1);
            w.win.post(origins, 0);
            w.win.start(targets, 0);
            w.put(w.next, 0, round);
            w.put(w.rank, 1, -round);
            w.win.complete();
            if (round % 2 == 0) {
                w.win.waitFor();
            } else {
                while (!w.win.test()) {
                    Thread.yield();
                }
            }
            assertEquals(round, w.own.get(0));
            assertEquals(-round, w.own.get(1));
        }
        w.win.post(w.group(), 0);
        w.win.start(w.group(), 0);
        w.win.complete();
        assertTrue(w.win.test());
    }

    /** Writers keep two values equal with plain puts, which only exclusion makes right. */
    static void locksExclude(Longs w, int rounds) throws MPIException {
        for (int round = 0; round < rounds; round++) {
            w.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
            long count = w.get(0, 0);
            w.put(0, 0, count + 1);
            w.win.flush(0);
            w.put(0, 1, count + 1);
            w.win.unlock(0);
            if (round % 2 == 0) {
                w.win.lock(MPI.LOCK_SHARED, 0, 0);
                assertEquals(w.get(0, 0), w.get(0, 1));
                w.win.unlock(0);
            } else {
                w.win.lockAll(0);
                assertEquals(w.get(0, 0), w.get(0, 1));
                w.win.unlockAll();
            }
        }
        w.barrier();
        w.win.lock(MPI.LOCK_SHARED, 0, MPI.MODE_NOCHECK);
        assertEquals((long) rounds * w.size, w.get(0, 0));
        w.win.unlock(0);
    }

    static void pollingReadersLetAWriterIn(Longs w) throws MPIException {
        w.barrier();
        if (w.rank == 1) {
            w.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
            w.put(0, 0, 7);
            w.win.unlock(0);
        }
        for (long flag = 0; flag != 7; ) {
            w.win.lock(MPI.LOCK_SHARED, 0, 0);
            flag = w.get(0, 0);
            w.win.unlock(0);
        }
    }

    /** Rank 0 keeps its shared lock until rank 2 has had one, while rank 1 waits for an exclusive one. */
    static void aWaitingWriterDoesNotBlockReadersForEver(Longs w) throws Exception {
        if (w.rank == 0) {
            w.win.lock(MPI.LOCK_SHARED, 0, 0);
        }
        w.barrier();
        if (w.rank == 0) {
            MPI.COMM_WORLD.recv(null, 0, MPI.BYTE, 2, 0);
            assertEquals(0, w.get(0, 0));
            w.win.unlock(0);
        } else if (w.rank == 1) {
            w.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
            w.put(0, 0, 1);
            w.win.unlock(0);
        } else if (w.rank == 2) {
            Thread.sleep(10);
            w.win.lock(MPI.LOCK_SHARED, 0, 0);
            w.win.unlock(0);
            MPI.COMM_WORLD.send(null, 0, MPI.BYTE, 0, 0);
        }
    }

    /** Rank 0 makes no call until it sees the second epoch's put, which follows the end of the first. */
    static void theTargetNeedNotCall(Longs w) throws Exception {
        if (w.rank == 0) {
            while (w.own.get(1) == 0) {
                Thread.sleep(1);
                VarHandle.fullFence();
            }
            assertEquals(5, w.own.get(0));
        } else if (w.rank == w.size - 1) {
            w.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
            assertEquals(0, w.fetchAndOp(0, 0, 5, MPI.SUM));
            w.win.unlock(0);
            w.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
            w.put(0, 1, 1);
            w.win.unlock(0);
        }
    }

    static void flushesComplete(Longs w) throws MPIException {
        w.win.lockAll(0);
        long[] value = {w.rank + 1};
        for (int target = 0; target < w.size; target++) {
            w.win.put(value, 1, MPI.LONG, target, w.at(target, w.rank), 1, MPI.LONG);
        }
        w.win.flushLocalAll();
        value[0] = -1;
        w.win.flushAll();
        w.barrier();
        for (int origin = 0; origin < w.size; origin++) {
            assertEquals(origin + 1, w.own.get(origin));
        }
        w.win.unlockAll();
    }
}
