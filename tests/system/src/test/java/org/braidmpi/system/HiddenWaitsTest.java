package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import mpi.Win;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Deadlocks that hide an exception or lie behind a future, and waits that only look like deadlocks. */
class HiddenWaitsTest {
    private static Launch impatient(int ranks) {
        return Launch.mpirun(
                "-n", "" + ranks, "--mca", "mpi_deadlock_millis", "300", "--mca", "mpi_sleep_millis", "50");
    }

    /** Rank 1 throws inside a block whose end waits for the others, who wait for it elsewhere. */
    public static final class Thrower {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            try {
                switch (arguments[0]) {
                    case "file" -> {
                        try (File file = new File(world, arguments[1], MPI.MODE_CREATE | MPI.MODE_RDWR)) {
                            compute();
                            file.writeAll(new int[4], 4, MPI.INT);
                        }
                    }
                    case "window", "locked" -> {
                        try (Win window = Win.allocate(8, 1, MPI.INFO_NULL, world)) {
                            if (arguments[0].equals("locked")) {
                                window.lockAll(0);
                            }
                            compute();
                            world.barrier();
                        }
                    }
                    default -> {
                        compute();
                        world.barrier();
                    }
                }
            } finally {
                MPI.Finalize();
            }
        }

        private static void compute() throws MPIException {
            if (MPI.COMM_WORLD.getRank() == 1) {
                throw new IllegalStateException("the mesh is broken");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"finalize, deadlock", "file, deadlock", "window, deadlock", "locked, still holds a lock"})
    void anExceptionBehindAClosingCallIsShown(String how, String cause, @TempDir Path folder) {
        Launch.mpirun("-n", "3")
                .java(Thrower.class, how, folder.resolve("data").toString())
                .run()
                .assertFailed(1, "IllegalStateException: the mesh is broken", cause);
    }

    /** Both ranks wait for a message that never comes. */
    public static final class Behind {
        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
            int other = 1 - MPI.COMM_WORLD.getRank();
            FutureTask<Status> receive = new FutureTask<>(() -> MPI.COMM_WORLD.recv(new int[1], other, 5));
            switch (arguments[0]) {
                case "future" ->
                    MPI.COMM_WORLD
                            .iRecv(new int[1], other, 5)
                            .toFuture()
                            .thenApply(Status::toString)
                            .join();
                case "pool" -> Executors.newCachedThreadPool().execute(receive);
                default ->
                    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, receive);
            }
            receive.get();
        }
    }

    private static void assertNamesTheReceive(Supplier<Launch> mpirun, String how) {
        String receive = "rank 0 waits for a message from rank 1 with tag 5";
        mpirun.get().java(Behind.class, how).run().assertFailed(1, "deadlock", receive, "HiddenWaitsTest.java");
        mpirun.get()
                .javaOptions("-Dbraid.mca.mpi_deadlock_millis=0")
                .with("--timeout", "5")
                .java(Behind.class, how)
                .run()
                .assertFailed(110, receive);
    }

    @ParameterizedTest
    @Tag(Lab.SLOW)
    @ValueSource(strings = {"future", "pool"})
    void aReceiveBehindAFutureIsNamed(String how) {
        assertNamesTheReceive(() -> impatient(2), how);
    }

    @Test
    @Tag(Lab.SLOW)
    void aReceiveOnAVirtualThreadIsNamed() {
        assertNamesTheReceive(() -> impatient(2).onNewerJava(), "virtual");
    }

    /** Both main threads wait, until a thread that the program never made sends for rank 0. */
    public static final class Callback {
        private static final long MILLIS = 1500;

        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
            for (String how : arguments) {
                if (MPI.COMM_WORLD.getRank() == 0) {
                    sendLater(how, () -> assertDoesNotThrow(() -> MPI.COMM_WORLD.send(new int[1], 1, 0)));
                }
                MPI.COMM_WORLD.recv(new int[1], 1 - MPI.COMM_WORLD.getRank(), 0);
                if (MPI.COMM_WORLD.getRank() == 1) {
                    MPI.COMM_WORLD.send(new int[1], 0, 0);
                }
            }
            MPI.Finalize();
        }

        private static void sendLater(String how, Runnable send) throws Exception {
            Callable<Void> sleeper = () -> {
                Thread.sleep(MILLIS);
                send.run();
                return null;
            };
            switch (how) {
                case "onExit" ->
                    new ProcessBuilder("sleep", "" + MILLIS / 1e3)
                            .start()
                            .onExit()
                            .thenRun(send);
                case "timedGet" ->
                    ForkJoinPool.commonPool().execute(() -> {
                        assertThrows(
                                TimeoutException.class,
                                () -> new CompletableFuture<>().get(MILLIS, TimeUnit.MILLISECONDS));
                        send.run();
                    });
                case "delayed" ->
                    CompletableFuture.delayedExecutor(MILLIS, TimeUnit.MILLISECONDS)
                            .execute(send);
                case "handOver" -> handOver(send);
                default ->
                    Thread.class
                            .getMethod("startVirtualThread", Runnable.class)
                            .invoke(null, new FutureTask<>(sleeper));
            }
        }

        /** Two threads that are nearly always both waiting, each for the other. */
        private static void handOver(Runnable send) {
            SynchronousQueue<Boolean> queue = new SynchronousQueue<>();
            long end = System.nanoTime() + MILLIS * 1_000_000;
            new Thread(() -> assertDoesNotThrow(() -> {
                        while (queue.take()) {
                            Thread.yield();
                        }
                        send.run();
                    }))
                    .start();
            new Thread(() -> assertDoesNotThrow(() -> {
                        while (System.nanoTime() - end < 0) {
                            queue.put(true);
                        }
                        queue.put(false);
                    }))
                    .start();
        }
    }

    @Test
    @Tag(Lab.SLOW)
    void aThreadOfTheJdkThatMayYetSendIsNoDeadlock() {
        impatient(2)
                .java(Callback.class, "onExit", "timedGet", "delayed", "handOver")
                .run()
                .assertSucceeded();
    }

    @Test
    @Tag(Lab.SLOW)
    void aSleepingVirtualThreadIsNoDeadlock() {
        impatient(2)
                .onNewerJava()
                .java(Callback.class, "virtual", "onExit", "delayed")
                .run()
                .assertSucceeded();
    }
}
