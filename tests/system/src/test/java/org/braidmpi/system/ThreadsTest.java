package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest {
    /** On one carrier, a thousand receives wait for sends that only later threads make. */
    static final class VirtualThreads {
        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
            Comm world = MPI.COMM_WORLD;
            int peer = 1 - world.getRank();
            ExecutorService threads = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            List<Future<Integer>> results = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                int tag = i % 1000;
                boolean receiver = i < 1000;
                results.add(threads.submit(() -> {
                    int[] value = {receiver ? -1 : tag};
                    if (receiver) {
                        world.recv(value, 1, MPI.INT, peer, tag);
                    } else {
                        Thread.sleep(20);
                        world.sSend(value, 1, MPI.INT, peer, tag);
                    }
                    return value[0];
                }));
            }
            for (int i = 0; i < 2000; i++) {
                assertEquals(i % 1000, results.get(i).get());
            }
            MPI.Finalize();
        }
    }

    /** After plain Init, and with no call in between, a chain of futures carries a large message there and back. */
    static final class Futures {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Comm world = MPI.COMM_WORLD;
            int[] expected = Seed.random().ints(1 << 20).toArray();
            int[] data = new int[expected.length];
            if (world.getRank() == 0) {
                CompletableFuture<Status> back =
                        world.iRecv(data, data.length, MPI.INT, 1, 8).toFuture();
                world.iSend(expected, expected.length, MPI.INT, 1, 7).toFuture().join();
                assertEquals(data.length, back.join().getCount(MPI.INT));
            } else {
                world.iRecv(data, data.length, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG)
                        .toFuture()
                        .thenAccept(status -> {
                            org.junit.jupiter.api.Assertions.assertDoesNotThrow(() ->
                                    world.send(data, data.length, MPI.INT, status.getSource(), status.getTag() + 1));
                        })
                        .join();
            }
            assertArrayEquals(expected, data);
            Request unwanted = world.iRecv(data, 1, MPI.INT, MPI.ANY_SOURCE, 9);
            CompletableFuture<Status> cancelled = unwanted.toFuture();
            unwanted.cancel();
            assertTrue(cancelled.join().isCancelled());
            MPI.Finalize();
        }
    }

    static final class TwoThreadsAtALowerLevel {
        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_FUNNELED);
            new Thread(() -> org.junit.jupiter.api.Assertions.assertDoesNotThrow(() -> MPI.COMM_WORLD.probe(0, 0)))
                    .start();
            MPI.COMM_WORLD.probe(0, 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void virtualThreadsWaitWithoutStarvingTheirCarrier(String btl) {
        Path jdk = Lab.requireNewerJdk();
        String classPath = Stream.of(
                        VirtualThreads.class,
                        org.junit.jupiter.api.Assertions.class,
                        org.opentest4j.AssertionFailedError.class)
                .map(Launch::locationOf)
                .collect(java.util.stream.Collectors.joining(java.io.File.pathSeparator));
        Outcome job = Launch.mpirun(
                        "-n",
                        "2",
                        "--mca",
                        "btl",
                        btl,
                        jdk.resolve("bin/java").toString(),
                        "-Djdk.virtualThreadScheduler.parallelism=1",
                        "-Djdk.virtualThreadScheduler.maxPoolSize=1",
                        "-cp",
                        classPath,
                        VirtualThreads.class.getName())
                .run()
                .assertSucceeded();
        assertEquals("", job.err());
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void futuresCompleteWithNoCall(String btl) {
        Launch.mpirun("-n", "2", "--mca", "btl", btl).java(Futures.class).run().assertSucceeded();
    }

    @Test
    void theHelperForgetsAnInterruptAndSoStillSleeps() {
        ThreadRanks.run(1, () -> {
            MPI.Init(new String[0]);
            RankSlot.current().rank().progress().startHelper();
            Thread[] threads = new Thread[64];
            Thread helper = Stream.of(threads)
                    .limit(Thread.enumerate(threads))
                    .filter(thread -> thread.getName().equals("braid-progress"))
                    .findFirst()
                    .orElseThrow();
            helper.interrupt();
            // A wait for messages hides the flag, but names what it waits for; the pause between looks does not.
            while (helper.getState() != Thread.State.TIMED_WAITING
                    || helper.isInterrupted()
                    || LockSupport.getBlocker(helper) != null) {
                MPI.COMM_WORLD.iProbe(0, 0);
            }
            MPI.Finalize();
        });
    }

    @Test
    void aCallbackThatPollsLetsNoOtherThreadIn() {
        Settings yielding = Settings.DEFAULTS.with("mpi_yield_when_idle", true);
        ThreadRanks.run(InProcessJob.onOneHost(1), yielding, Bml.providers(), () -> {
            MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
            Rank rank = RankSlot.current().rank();
            AtomicBoolean entered = new AtomicBoolean();
            Thread other = new Thread(() -> {
                rank.enter("other");
                entered.set(true);
                rank.leave();
            });
            rank.progress().post(() -> {
                other.start();
                while (other.getState() != Thread.State.TIMED_WAITING) {
                    Thread.yield();
                }
                for (int i = 0; i < 50 && !entered.get(); i++) {
                    rank.progress().pollOrYield();
                }
                assertFalse(entered.get());
            });
            MPI.COMM_WORLD.iProbe(0, 0);
            other.join();
            assertTrue(entered.get());
            MPI.Finalize();
        });
    }

    @Test
    void twoThreadsInsideBelowThreadMultipleGetAClearError() {
        Launch.ranks(1, TwoThreadsAtALowerLevel.class).assertFailed(16, "another thread was inside", "THREAD_MULTIPLE");
    }
}
