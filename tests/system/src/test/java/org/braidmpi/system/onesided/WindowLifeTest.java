package org.braidmpi.system.onesided;

import static org.braidmpi.system.onesided.MisuseChecks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.instance.RankSlot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Making, describing and freeing windows. */
class WindowLifeTest {
    private static Win returning(Win win) throws MPIException {
        win.setErrhandler(MPI.ERRORS_RETURN);
        return win;
    }

    @ParameterizedTest
    @CsvSource({
        "SM, ALLOCATED, direct locks, copy copy copy",
        "SM, LIBRARY_BUFFER, direct locks, copy copy copy",
        "SM, ARRAY, message locks, copy messages messages",
        "TCP, ALLOCATED, message locks, copy messages messages",
        "TCP, SHARED, message locks, copy copy copy",
        "TWO_HOSTS, ALLOCATED, message locks, copy copy messages messages"
    })
    void eachPairTakesItsBestPath(Jobs job, WindowKind kind, String locks, String paths) {
        job.run(() -> {
            Longs w = new Longs(kind, 8);
            Info info = w.win.getInfo();
            assertEquals(locks.split(" ")[0], info.get("braid_atomics"));
            assertEquals(
                    locks.startsWith("message"),
                    RankSlot.current().rank().progress().lock().isShared());
            if (w.rank == 0) {
                assertEquals(
                        paths,
                        String.join(
                                " ",
                                IntStream.range(0, w.size).mapToObj(w::pathTo).toList()));
            }
            w.win.free();
        });
    }

    @Test
    void sizesAndUnitsAreInElementsAndMayDiffer() {
        Jobs.SM.run(() -> {
            int rank = MPI.COMM_WORLD.getRank();
            IntBuffer memory = MPI.newIntBuffer(10);
            Win win = returning(new Win(memory, rank == 2 ? 0 : 10, rank + 1, MPI.INFO_NULL, MPI.COMM_WORLD));
            assertEquals(rank == 2 ? 0 : 40, win.getAttr(MPI.WIN_SIZE));
            assertEquals(4 * (rank + 1), win.getAttr(MPI.WIN_DISP_UNIT));
            assertInstanceOf(Long.class, win.getAttr(MPI.WIN_BASE));
            IntBuffer value = MPI.newIntBuffer(1).put(0, 42);
            win.fence(0);
            if (rank == 2) {
                win.put(value, 1, MPI.INT, 0, 3, 1, MPI.INT);
                win.put(value, 1, MPI.INT, 1, 3, 1, MPI.INT);
            }
            assertFails(MPI.ERR_RMA_RANGE, () -> win.put(value, 1, MPI.INT, 2, 0, 1, MPI.INT), "has 0 bytes");
            // Freeing completes what the missing fence would have.
            win.free();
            assertEquals(rank == 2 ? 0 : 42, memory.get(3 * (rank + 1)));
        });
    }

    @Test
    void theFormsWithBuffersAndIntDisplacementsWork() {
        Jobs.SM.run(() -> {
            IntBuffer memory = MPI.newIntBuffer(1);
            IntBuffer one = MPI.newIntBuffer(1).put(0, 1);
            IntBuffer got = MPI.newIntBuffer(1);
            Win win = new Win(memory, 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
            int next = (MPI.COMM_WORLD.getRank() + 1) % 3;
            win.lock(MPI.LOCK_EXCLUSIVE, next, 0);
            win.rPut(one, 1, MPI.INT, next, 0, 1, MPI.INT).waitFor();
            win.flush(next);
            win.accumulate(one, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.SUM);
            win.rAccumulate(one, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.SUM).waitFor();
            win.rGetAccumulate(one, 1, MPI.INT, got, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.SUM)
                    .waitFor();
            assertEquals(3, got.get(0));
            win.getAccumulate(MPI.newIntBuffer(0), 0, MPI.INT, got, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.NO_OP);
            win.flush(next);
            assertEquals(4, got.get(0));
            win.compareAndSwap(one, got, MPI.newIntBuffer(1), MPI.INT, next, 0);
            win.flush(next);
            win.fetchAndOp(one, got, MPI.INT, next, 0, MPI.SUM);
            win.flush(next);
            assertEquals(1, got.get(0));
            win.rGet(got, 1, MPI.INT, next, 0, 1, MPI.INT).waitFor();
            assertEquals(2, got.get(0));
            win.get(one, 1, MPI.INT, next, 0, 1, MPI.INT);
            win.unlock(next);
            assertEquals(2, one.get(0));
            win.free();
        });
    }

    @Test
    void aWindowHasANameAttributesInfoAndAGroup() {
        Jobs.SM.run(() -> {
            Info hints = new Info();
            hints.set("no_locks", "true");
            Win win = new Win(8200, 1, hints, MPI.COMM_WORLD, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
            assertSame(MPI.ERRORS_ARE_FATAL, win.getErrhandler());
            returning(win).callErrhandler(MPI.ERR_OTHER);
            assertEquals(4 * 8200, win.getBuffer().capacity());
            assertEquals("", win.getName());
            win.setName("halo");
            assertEquals("halo", win.getName());
            assertEquals(MPI.IDENT, Group.compare(win.getGroup(), MPI.COMM_WORLD.getGroup()));
            int key = Win.createKeyval();
            assertNull(win.getAttr(key));
            win.setAttr(key, "value");
            assertEquals("value", win.getAttr(key));
            win.deleteAttr(key);
            assertNull(win.getAttr(key));
            Win.freeKeyval(key);
            assertFails(MPI.ERR_KEYVAL, () -> win.getAttr(MPI.KEYVAL_INVALID));
            assertFails(MPI.ERR_KEYVAL, () -> win.setAttr(MPI.WIN_SIZE, 1));
            assertEquals("true", win.getInfo().get("no_locks"));
            assertFails(MPI.ERR_RMA_SYNC, () -> win.lock(MPI.LOCK_SHARED, 0, 0), "no_locks");
            hints.set("no_locks", "false");
            win.setInfo(hints);
            win.lockAll(0);
            win.unlockAll();
            assertFails(MPI.ERR_RMA_FLAVOR, () -> win.attach(new int[1], 1), "dynamic");
            assertFails(MPI.ERR_RMA_FLAVOR, () -> win.sharedQuery(0), "shared");
            win.free();
            assertTrue(win.isNull());
            assertFails(MPI.ERR_WIN, () -> win.fence(0), "freed");
        });
    }

    @Test
    void neighboursLoadAndStoreASharedWindow() {
        Jobs.SM.run(() -> {
            int rank = MPI.COMM_WORLD.getRank();
            // Each window takes the segments of the one before, which must be zero again.
            for (int round = 0; round < 20; round++) {
                Win win = new Win(rank * 10, 1, MPI.INFO_NULL, MPI.COMM_WORLD, MPI.newByteBuffer(0), Win.FLAVOR_SHARED);
                assertEquals(ByteBuffer.allocate(rank * 10), win.getBuffer());
                win.fence(0);
                win.sharedQuery(2).put(rank, (byte) (rank + 1));
                win.fence(0);
                assertEquals(
                        ByteBuffer.wrap(new byte[] {1, 2, 3}),
                        win.sharedQuery(2).slice(0, 3));
                assertEquals(10, win.sharedQuery(MPI.PROC_NULL).capacity());
                win.free();
            }
        });
    }

    @Test
    void oneRanksMistakeFailsTheWindowEverywhere() {
        Jobs.TWO_HOSTS.run(() -> {
            Comm world = MPI.COMM_WORLD;
            boolean wrong = world.getRank() == 1;
            Info none = MPI.INFO_NULL;
            assertFails(MPI.ERR_SIZE, () -> new Win(new int[2], wrong ? -3 : 2, 1, none, world), "at rank 1", "is -3");
            assertFails(MPI.ERR_DISP, () -> new Win(new int[2], 2, wrong ? 0 : 1, none, world));
            assertFails(MPI.ERR_BUFFER, () -> new Win(wrong ? "text" : new int[2], 2, 1, none, world));
            assertFails(MPI.ERR_SIZE, () -> Win.allocate(wrong ? -1 : 8, 1, none, world));
            assertFails(MPI.ERR_RMA_SHARED, () -> Win.allocateShared(8, 1, none, world), "one host");
            assertFails(
                    MPI.ERR_RMA_FLAVOR, () -> (wrong ? new Win(none, world) : Win.allocate(8, 1, none, world)).free());
            Win.allocateShared(8, 1, none, MPI.COMM_WORLD.splitType(Comm.TYPE_SHARED, 0, none))
                    .free();
        });
    }

    @Test
    void withNoSharedMemoryAnAllocatedWindowUsesMessages() {
        Jobs.SM.run(() -> {
            if (MPI.COMM_WORLD.getRank() == 1) {
                // It can now make no more segments, as when their folder is full.
                Instance.of(RankSlot.current().rank()).transports().segments().close();
            }
            Longs w = new Longs(WindowKind.ALLOCATED, 8);
            assertEquals("message", w.win.getInfo().get("braid_atomics"));
            AtomicChecks.ticketsAreUnique(w, 50);
            w.win.free();
            assertFails(MPI.ERR_NO_MEM, () -> Win.allocateShared(8, 1, MPI.INFO_NULL, MPI.COMM_WORLD), "at rank 1");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SM", "TCP"})
    void detachedMemoryIsNeverTouched(Jobs job) {
        job.run(() -> {
            Win win = returning(new Win(MPI.INFO_NULL, MPI.COMM_WORLD));
            int bytes = 256 << 10;
            ByteBuffer memory = MPI.newByteBuffer(bytes);
            win.attach(memory, bytes);
            assertFails(MPI.ERR_RMA_ATTACH, () -> win.attach(memory, 1), "already");
            // The ranks attach alike, so they get the same addresses.
            long stale = win.getAddress(memory);
            win.detach(memory);
            assertFails(MPI.ERR_BASE, () -> win.detach(memory));
            win.attach(memory, bytes);
            int next = (MPI.COMM_WORLD.getRank() + 1) % 3;
            byte[] ones = new byte[bytes];
            Arrays.fill(ones, (byte) 1);
            win.fence(0);
            win.put(ones, bytes, MPI.BYTE, next, stale, bytes, MPI.BYTE);
            assertFails(MPI.ERR_RMA_RANGE, () -> win.fence(0), "addresses " + stale + " to", "at rank " + next);
            assertEquals(ByteBuffer.allocate(bytes), memory);
            win.fence(0);
            win.put(ones, bytes, MPI.BYTE, next, win.getAddress(memory), bytes, MPI.BYTE);
            win.fence(0);
            assertEquals(ByteBuffer.wrap(ones), memory);
            win.free();
        });
    }

    @Test
    void manyWindowsLiveAtOnceOnAnyCommunicator() {
        Jobs.SM.run(() -> {
            Comm reversed = MPI.COMM_WORLD.split(0, -MPI.COMM_WORLD.getRank());
            List<Win> windows = new ArrayList<>();
            int[][] memory = new int[40][1];
            for (int i = 0; i < memory.length; i++) {
                windows.add(new Win(memory[i], 1, 1, MPI.INFO_NULL, i % 2 == 0 ? reversed : MPI.COMM_SELF));
            }
            boolean first = reversed.getRank() == 0;
            reversed.free();
            for (int i = 0; i < memory.length; i++) {
                windows.get(i).fence(0);
                windows.get(i).accumulate(new int[] {i}, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
                windows.get(i).fence(0);
                assertEquals(i % 2 == 1 ? i : first ? 3 * i : 0, memory[i][0]);
                windows.get(i).free();
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"SM,ALLOCATED", "SM,ARRAY", "TCP,DYNAMIC"})
    void accessesAllocateNothing(Jobs job, WindowKind kind) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int rounds = 50;
        job.run(() -> {
            Longs w = new Longs(kind, 8);
            long[] value = {1};
            long[] old = {0};
            long least = Long.MAX_VALUE;
            for (int trial = 0; trial < 40 && w.rank == 0; trial++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < rounds; i++) {
                    w.win.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
                    w.win.put(value, 1, MPI.LONG, 1, w.at(1, 0), 1, MPI.LONG);
                    w.win.get(old, 1, MPI.LONG, 1, w.at(1, 1), 1, MPI.LONG);
                    w.win.flush(1);
                    w.win.fetchAndOp(value, old, MPI.LONG, 1, w.at(1, 2), MPI.SUM);
                    w.win.unlock(1);
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            // Queueing for the rank's lock allocates, in bursts on a busy machine; hence many short trials. An object
            // for each
            // round would show in all of them.
            assertTrue(w.rank != 0 || least < 16L * rounds, least + " bytes");
            w.win.free();
        });
    }
}
