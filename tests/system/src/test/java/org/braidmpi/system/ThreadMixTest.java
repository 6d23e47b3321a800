package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Status;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Eight threads a rank mix every kind of call, and check every byte. */
class ThreadMixTest {
    private static final int THREADS = 8;

    @ParameterizedTest
    @CsvSource({"sm,3,false", "tcp,2,true"})
    void eightThreadsARank(String btl, String ranks, String helper) {
        Launch.mpirun(
                        "-n",
                        ranks,
                        "--mca",
                        "btl",
                        btl,
                        "--mca",
                        "mpi_async_progress",
                        helper,
                        "--mca",
                        "mpi_sleep_millis",
                        "1000000")
                .java(Mix.class, "150")
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource({"sm,2", "sm,5", "tcp,4"})
    void manyMoreRoundsWithEveryWaitASleep(String btl, String ranks) {
        Launch.mpirun(
                        "-n",
                        ranks,
                        "--mca",
                        "btl",
                        btl,
                        "--mca",
                        "mpi_spin_micros",
                        "0",
                        "--mca",
                        "mpi_sleep_millis",
                        "1000000")
                .java(Mix.class, "300")
                .limit(Duration.ofSeconds(110))
                .run()
                .assertSucceeded();
    }

    static final class Mix {
        private static final int SHARED_TAG = 1000;

        private final int thread;
        private final int rank;
        private final int size;
        private Intracomm own;

        Mix(int thread, Intracomm own) throws MPIException {
            this.thread = thread;
            this.own = own;
            rank = own.getRank();
            size = own.getSize();
        }

        public static void main(String[] arguments) throws Exception {
            assertEquals(MPI.THREAD_MULTIPLE, MPI.InitThread(arguments, MPI.THREAD_MULTIPLE));
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                Mix mix = new Mix(i, MPI.COMM_WORLD.dup());
                threads.add(new Thread(() -> mix.run(Integer.parseInt(arguments[0]))));
            }
            threads.forEach(Thread::start);
            for (Thread thread : threads) {
                thread.join();
            }
            MPI.Finalize();
        }

        /** The first number is the seed of the rest, so that any receiver can check any message. */
        private static long[] message(long stream) {
            Random random = Seed.random(stream);
            long[] words =
                    random.longs(1 + random.nextInt(1 << random.nextInt(16))).toArray();
            words[0] = stream;
            return words;
        }

        private long stream(int round, int sender) {
            return ((long) round * THREADS + thread) * size + sender;
        }

        private void run(int rounds) {
            Random same = Seed.random(-1 - thread);
            try {
                for (int round = 0; round < rounds; round++) {
                    boolean interrupted = same.nextInt(8) == 0;
                    if (interrupted) {
                        Thread.currentThread().interrupt();
                    }
                    int shift = same.nextInt(size);
                    switch (same.nextInt(5)) {
                        case 0 -> exchange(round, shift);
                        case 1 -> probeAnyThreadsMessage(round, shift);
                        case 2 -> broadcast(round, shift);
                        case 3 -> sum(round, same.nextBoolean());
                        default -> replaceCommunicator(same.nextBoolean());
                    }
                    assertEquals(interrupted, Thread.interrupted());
                }
            } catch (MPIException e) {
                throw new AssertionError(e);
            }
        }

        private void exchange(int round, int shift) throws MPIException {
            int source = (rank - shift + size) % size;
            long[] out = message(stream(round, rank));
            long[] expected = message(stream(round, source));
            long[] in = new long[expected.length];
            MPI.COMM_WORLD.sendRecv(
                    out, out.length, MPI.LONG, (rank + shift) % size, thread, in, in.length, MPI.LONG, source, thread);
            assertArrayEquals(expected, in);
        }

        /** The send is left to finish by itself, since the thread that will take it may be rounds behind. */
        private void probeAnyThreadsMessage(int round, int shift) throws MPIException {
            long[] out = message(stream(round, rank));
            MPI.COMM_WORLD
                    .iSend(out, out.length, MPI.LONG, (rank + shift) % size, SHARED_TAG)
                    .free();
            Message found = new Message();
            Status status = found.mProbe(MPI.ANY_SOURCE, SHARED_TAG, MPI.COMM_WORLD);
            long[] in = new long[status.getCount(MPI.LONG)];
            found.mRecv(in, in.length, MPI.LONG);
            assertArrayEquals(message(in[0]), in);
            assertEquals(status.getSource(), in[0] % size);
        }

        private void broadcast(int round, int root) throws MPIException {
            long[] expected = message(stream(round, root));
            long[] data = rank == root ? expected.clone() : new long[expected.length];
            own.bcast(data, data.length, MPI.LONG, root);
            assertArrayEquals(expected, data);
        }

        private void sum(int round, boolean blocking) throws MPIException {
            long[] base = message(stream(round, 0));
            long[] data = Arrays.stream(base).map(word -> word + rank).toArray();
            if (blocking) {
                own.allReduce(data, data.length, MPI.LONG, MPI.SUM);
            } else {
                Request.waitAll(new Request[] {own.iAllReduce(data, data.length, MPI.LONG, MPI.SUM), own.iBarrier()});
            }
            assertArrayEquals(
                    Arrays.stream(base)
                            .map(word -> word * size + size * (size - 1L) / 2)
                            .toArray(),
                    data);
        }

        private void replaceCommunicator(boolean bySplit) throws MPIException {
            Intracomm next = bySplit ? own.split(0, rank) : own.dup();
            own.free();
            own = next;
            assertEquals(rank, own.getRank());
        }
    }
}
