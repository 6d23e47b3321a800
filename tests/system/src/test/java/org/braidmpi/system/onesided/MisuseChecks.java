package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;
import org.junit.jupiter.api.function.Executable;

/** Wrong calls get the right class at the origin, change nothing, and leave the window usable. */
final class MisuseChecks {
    private MisuseChecks() {}

    static void assertFails(int errorClass, Executable call, String... texts) {
        MPIException error = assertThrows(MPIException.class, call);
        assertEquals(errorClass, error.getErrorClass(), error.getMessage());
        for (String text : texts) {
            assertTrue(error.getMessage().contains(text), error.getMessage() + " lacks: " + text);
        }
    }

    static void accessOutsideTheWindowIsRefused(Longs w) throws MPIException {
        long[] values = new long[w.length + 1];
        Arrays.fill(values, -1);
        Datatype everyOther = Datatype.createVector(2, 1, 2, MPI.LONG);
        everyOther.commit();
        Datatype backwards = Datatype.createVector(2, 1, -1, MPI.LONG);
        backwards.commit();
        w.win.lockAll(0);
        for (int target : new int[] {w.next, w.rank}) {
            long first = w.at(target, 0);
            long last = w.at(target, w.length - 1);
            long end = w.at(target, w.length);
            int all = values.length;
            List<Executable> calls = List.of(
                    () -> w.win.put(values, 2, MPI.LONG, target, last, 2, MPI.LONG),
                    () -> w.win.put(values, all, MPI.LONG, target, first, all, MPI.LONG),
                    () -> w.win.put(values, 2, MPI.LONG, target, w.at(target, w.length - 2), 1, everyOther),
                    () -> w.win.put(values, 2, MPI.LONG, target, first, 1, backwards),
                    () -> w.win.get(values, all, MPI.LONG, target, first, all, MPI.LONG),
                    () -> w.win.rGet(values, 1, MPI.LONG, target, end, 1, MPI.LONG)
                            .waitFor(),
                    () -> w.win.accumulate(values, all, MPI.LONG, target, first, all, MPI.LONG, MPI.SUM),
                    () -> w.win.fetchAndOp(new long[] {1}, values, MPI.LONG, target, end, MPI.SUM),
                    () -> w.win.compareAndSwap(new long[] {1}, new long[1], values, MPI.LONG, target, end));
            for (Executable call : calls) {
                Executable completed = () -> {
                    call.execute();
                    w.win.flush(target);
                };
                assertFails(MPI.ERR_RMA_RANGE, completed, "at rank " + target, w.length * Long.BYTES + " bytes");
                w.win.flush(target);
            }
            assertFails(MPI.ERR_DISP, () -> w.win.put(values, 1, MPI.LONG, target, -1, 1, MPI.LONG), "-1");
            assertFails(MPI.ERR_RMA_RANGE, () -> w.win.put(values, 1, MPI.LONG, target, 1L << 61, 1, MPI.LONG));
        }
        w.win.unlockAll();
        w.barrier();
        assertEquals(LongBuffer.allocate(w.length), w.own.slice(0, w.length));
        assertTrue(Arrays.stream(values).allMatch(value -> value == -1));
    }

    static void callsOutOfTurnAreRefused(Longs w) throws MPIException {
        int sync = MPI.ERR_RMA_SYNC;
        Win win = w.win;
        assertFails(sync, () -> w.put(w.next, 0, 1), "no epoch", "rank " + w.next);
        for (Executable call : List.<Executable>of(
                () -> win.unlock(w.next),
                () -> win.flush(w.next),
                () -> win.flushLocal(w.next),
                win::unlockAll,
                win::flushAll,
                win::flushLocalAll,
                win::complete,
                win::waitFor,
                win::test)) {
            assertFails(sync, call);
        }
        win.lock(MPI.LOCK_SHARED, w.next, 0);
        assertFails(sync, () -> w.put(w.previous, 0, 1), "rank " + w.previous);
        assertFails(sync, () -> win.lock(MPI.LOCK_SHARED, w.next, 0), "already");
        assertFails(sync, () -> win.lockAll(0));
        assertFails(sync, () -> win.fence(0), "lock on rank " + w.next);
        assertFails(sync, () -> win.start(w.group(), 0));
        assertFails(sync, win::free);
        win.unlock(w.next);
        win.lockAll(0);
        assertFails(sync, () -> win.unlock(w.next), "unlockAll");
        win.unlockAll();
        win.start(w.group(), 0);
        assertFails(sync, () -> w.put(w.next, 0, 1), "group");
        assertFails(sync, () -> win.lock(MPI.LOCK_SHARED, 0, 0), "complete");
        win.complete();
        win.post(w.group(), 0);
        assertFails(sync, () -> win.post(w.group(), 0));
        win.waitFor();
        win.fence(0);
        w.put(w.next, 1, 0);
        assertFails(sync, () -> win.lockAll(0), "fence");
        win.fence(MPI.MODE_NOSUCCEED);
        assertFails(sync, () -> w.put(w.next, 0, 1));
        w.barrier();
        assertEquals(0, w.own.get(0));
    }

    static void badArgumentsAreNamed(Longs w) throws MPIException {
        Win win = w.win;
        long[] two = new long[2];
        long at = w.at(0, 0);
        assertFails(MPI.ERR_LOCKTYPE, () -> win.lock(9, 0, 0), "lockType is 9");
        assertFails(MPI.ERR_RANK, () -> win.lock(MPI.LOCK_SHARED, w.size, 0), "rank is " + w.size);
        assertFails(MPI.ERR_ASSERT, () -> win.fence(MPI.MODE_NOCHECK), "MODE_NOSUCCEED");
        assertFails(MPI.ERR_GROUP, () -> win.post(null, 0));
        win.lockAll(0);
        assertFails(MPI.ERR_RANK, () -> win.put(two, 1, MPI.LONG, -1, at, 1, MPI.LONG), "targetRank is -1");
        assertFails(MPI.ERR_COUNT, () -> win.put(two, -1, MPI.LONG, 0, at, 1, MPI.LONG));
        assertFails(MPI.ERR_COUNT, () -> win.get(two, 1, MPI.LONG, 0, at, -1, MPI.LONG));
        assertFails(MPI.ERR_BUFFER, () -> win.put(null, 1, MPI.LONG, 0, at, 1, MPI.LONG), "origin");
        assertFails(MPI.ERR_BUFFER, () -> win.get(Longs.direct(8).asReadOnlyBuffer(), 1, MPI.LONG, 0, at, 1, MPI.LONG));
        assertFails(MPI.ERR_TRUNCATE, () -> win.put(two, 2, MPI.LONG, 0, at, 1, MPI.LONG), "16 bytes");
        assertFails(MPI.ERR_TRUNCATE, () -> win.get(two, 1, MPI.LONG, 0, at, 2, MPI.LONG));
        assertFails(MPI.ERR_TYPE, () -> win.put(two, 1, MPI.LONG, 0, at, 1, null));
        assertFails(MPI.ERR_OP, () -> win.accumulate(two, 1, MPI.LONG, 0, at, 1, MPI.LONG, MPI.MAXLOC));
        assertFails(MPI.ERR_OP, () -> win.accumulate(two, 1, MPI.LONG, 0, at, 1, MPI.LONG, MPI.NO_OP));
        assertFails(MPI.ERR_OP, () -> win.accumulate(two, 1, MPI.LONG, 0, at, 1, MPI.LONG, null));
        Op own = new Op(new mpi.UserFunction() {}, true);
        assertFails(MPI.ERR_OP, () -> win.fetchAndOp(two, two, MPI.LONG, 0, at, own));
        assertFails(MPI.ERR_TYPE, () -> win.accumulate(new byte[8], 1, MPI.INT2, 0, at, 8, MPI.BYTE, MPI.REPLACE));
        assertThrows(IllegalArgumentException.class, () -> win.put(two, 1, MPI.LONG, 0, at, 1, MPI.DOUBLE));
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> win.put(two, 3, MPI.LONG, 0, at, 3, MPI.LONG));
        win.put(two, 1, MPI.LONG, MPI.PROC_NULL, at, 1, MPI.LONG);
        win.rGet(null, 0, MPI.LONG, 0, at, 0, MPI.LONG).waitFor();
        win.unlockAll();
    }
}
