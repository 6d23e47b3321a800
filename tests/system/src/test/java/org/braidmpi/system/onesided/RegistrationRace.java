package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.testing.Seed;

/**
 * Three threads of each rank put, get and add on a dynamic window. Meanwhile one attaches fresh buffers, has the next
 * rank write to them and detaches them, and one sends from ever new buffers and keeps the collector busy.
 */
public final class RegistrationRace {
    private static final int WORKERS = 3;
    private static final int BATCH = 16;
    private static final int BLOCK = 1 << 13;
    private static final int FRESH_BYTES = 160 << 10;

    private final Rank rank = RankSlot.current().rank();
    private final Longs w;
    private final long operationsEach;
    private final long deadline;
    private final AtomicLong operations = new AtomicLong();
    private final AtomicLong added = new AtomicLong();
    private final AtomicInteger working = new AtomicInteger(WORKERS);

    private interface Task {
        void run() throws Exception;
    }

    private RegistrationRace(Longs w, long operations, long seconds) {
        this.w = w;
        operationsEach = operations / (w.size * WORKERS) + 1;
        deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    }

    /** The operations of the whole job, and the seconds after which it settles for fewer. */
    public static void main(String[] args) throws Exception {
        MPI.InitThread(args, MPI.THREAD_MULTIPLE);
        Longs window = new Longs(WindowKind.DYNAMIC, BLOCK * (WORKERS * MPI.COMM_WORLD.getSize() + 1));
        new RegistrationRace(window, Long.parseLong(args[0]), Long.parseLong(args[1])).run();
        window.win.free();
        MPI.Finalize();
    }

    private void run() throws Exception {
        Comm forAttaching = MPI.COMM_WORLD.dup();
        Comm forSending = MPI.COMM_WORLD.dup();
        w.win.lockAll(0);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < WORKERS; i++) {
            int worker = i;
            threads.add(start(() -> work(worker)));
        }
        threads.add(start(() -> attachAndDetach(forAttaching)));
        threads.add(start(() -> sendFromFreshBuffers(forSending)));
        for (Thread thread : threads) {
            thread.join();
        }
        w.win.unlockAll();
        w.barrier();
        long[] totals = {added.get(), w.own.get(0), operations.get()};
        MPI.COMM_WORLD.allReduce(totals, totals.length, MPI.LONG, MPI.SUM);
        assertEquals(totals[0], totals[1], "the sum of the counters");
        if (w.rank == 0) {
            System.out.println("operations " + totals[2]);
        }
    }

    private Thread start(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Throwable e) {
                e.printStackTrace();
                rank.abort(1, "a thread failed");
            }
        });
        thread.start();
        return thread;
    }

    private void work(int worker) throws MPIException {
        Random random = Seed.random(w.rank * WORKERS + worker);
        int block = BLOCK * (1 + w.rank * WORKERS + worker);
        LongBuffer out = Longs.direct(BLOCK * Long.BYTES).asLongBuffer();
        LongBuffer in = Longs.direct(BLOCK * Long.BYTES).asLongBuffer();
        long[] one = {1};
        long[][] tickets = new long[BATCH][1];
        for (long done = 0; done < operationsEach && System.nanoTime() - deadline < 0; done += 4 * BATCH) {
            int target = random.nextInt(w.size);
            int count = 1 + random.nextInt(random.nextInt(16) == 0 ? BLOCK / BATCH : 8);
            for (int i = 0; i < count * BATCH; i++) {
                out.put(i, random.nextLong());
            }
            for (int i = 0; i < BATCH; i++) {
                long at = w.at(target, block + i * count);
                w.win.put(out.slice(i * count, count), count, MPI.LONG, target, at, count, MPI.LONG);
                w.win.accumulate(one, 1, MPI.LONG, target, w.at(target, 0), 1, MPI.LONG, MPI.SUM);
                w.win.fetchAndOp(one, tickets[i], MPI.LONG, target, w.at(target, 0), MPI.SUM);
            }
            w.win.flush(target);
            for (int i = 0; i < BATCH; i++) {
                assertTrue(i == 0 || tickets[i][0] >= tickets[i - 1][0] + 2, "tickets in order");
                // The first read takes all of it, so that long transfers race too.
                int length = i == 0 ? count * BATCH : count;
                long at = w.at(target, block + i * count);
                w.win.get(in.slice(i * count, length), length, MPI.LONG, target, at, length, MPI.LONG);
            }
            w.win.flush(target);
            assertEquals(out.slice(0, count * BATCH), in.slice(0, count * BATCH));
            added.addAndGet(2 * BATCH);
            operations.addAndGet(4 * BATCH);
        }
        working.decrementAndGet();
    }

    private boolean anyoneWorks(Comm comm) throws MPIException {
        int[] count = {working.get()};
        comm.allReduce(count, 1, MPI.INT, MPI.SUM);
        return count[0] > 0;
    }

    private void attachAndDetach(Comm comm) throws MPIException {
        long[] address = new long[1];
        for (long round = 1; anyoneWorks(comm); round++) {
            ByteBuffer fresh = round % 2 == 0 ? Longs.direct(FRESH_BYTES) : MPI.newByteBuffer(FRESH_BYTES);
            w.win.attach(fresh, FRESH_BYTES);
            address[0] = w.win.getAddress(fresh);
            comm.sendRecvReplace(address, 1, MPI.LONG, w.previous, 0, w.next, 0);
            w.win.put(stamped(round), FRESH_BYTES, MPI.BYTE, w.next, address[0], FRESH_BYTES, MPI.BYTE);
            w.win.flush(w.next);
            comm.barrier();
            w.win.detach(fresh);
            assertEquals(stamped(round), fresh);
        }
    }

    private void sendFromFreshBuffers(Comm comm) throws MPIException {
        for (long round = 1; anyoneWorks(comm); round++) {
            ByteBuffer in = Longs.direct(FRESH_BYTES);
            comm.sendRecv(stamped(round), FRESH_BYTES, MPI.BYTE, w.next, 0, in, FRESH_BYTES, MPI.BYTE, w.previous, 0);
            assertEquals(stamped(round), in);
            if (round % 32 == 1) {
                System.gc();
            }
        }
    }

    private static ByteBuffer stamped(long round) {
        return Longs.direct(FRESH_BYTES).putLong(0, round).putLong(FRESH_BYTES - Long.BYTES, -round);
    }
}
