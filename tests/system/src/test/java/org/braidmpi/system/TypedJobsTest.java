package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.braidmpi.Braid;
import org.braidmpi.BraidException;
import org.braidmpi.Communicator;
import org.braidmpi.Op;
import org.braidmpi.TaskPool;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The typed API in real processes. */
class TypedJobsTest {
    private static Outcome run(String scenario, String... options) {
        return Launch.mpirun(options)
                .javaOptions("-XX:TieredStopAtLevel=1")
                .java(Programs.class, scenario)
                .run();
    }

    @Test
    void anExceptionThatLeavesTheBlockEndsTheJobAndIsShown() {
        run("throw", "-n", "2").assertEnded(1).assertErrHas("IllegalStateException: out of particles", "rank 1 on");
    }

    @Tag(Lab.SLOW)
    @Test
    void alsoIfTheProgramCatchesIt() {
        run("catch", "-n", "2")
                .assertEnded(1)
                .assertErrHas("caught out of particles", "an exception left the try block", "TypedJobsTest.java");
    }

    @Tag(Lab.SLOW)
    @Test
    void theToolsSpeakItsNames(@TempDir Path folder) throws IOException {
        run("deadlock", "-n", "3", "--mca", "mpi_deadlock_millis", "300")
                .assertEnded(1)
                .assertErrHas(
                        "deadlock",
                        "receive at",
                        "TypedJobsTest.java",
                        "on world",
                        "nonblocking().broadcast",
                        "already called close");
        run("mismatch", "-n", "2").assertErrHas("exclusiveScan", "barrier");
        run("types", "-n", "2", "--check").assertErrHas("check: rank", "allReduce", "DOUBLE", "LONG");
        Path trace = folder.resolve("trace.json");
        run("calls", "-n", "2", "--stats", "--trace", trace.toString())
                .assertSucceeded()
                .assertErrHas("sendReceive", "nonblocking.allGather", "close");
        assertTrue(Files.readString(trace).contains("\"sendReceive\""));
    }

    @Tag(Lab.SLOW)
    @Test
    void aCloseThatCollectsItsErrorsIsNoException() {
        assertEquals(
                List.of("null", "null"),
                run("collect", "-n", "2").assertSucceeded().sortedLines());
    }

    @Tag(Lab.SLOW)
    @Test
    void aPoolThatCannotGoOnFailsAtEveryRank() {
        Outcome job = Launch.mpirun("-n", "2")
                .javaOptions("-Djdk.serialFilter=maxarray=100000")
                .java(Programs.class, "filter")
                .run();
        assertEquals(List.of("0 failed", "1 failed"), job.assertSucceeded().sortedLines());
    }

    @Tag(Lab.SLOW)
    @Test
    void aDeadWorkersTasksRunElsewhere() {
        Outcome job = run("pool", "-n", "6", "--with-ft", "ulfm").assertSucceeded();
        assertEquals(
                List.of("4950", "RANK_FAILED", "7 at rank 0", "[1, 2, 3, 4, 5] false 1"),
                job.out().lines().toList());
    }

    @Tag(Lab.SLOW)
    @Test
    void segmentsTravelAlsoPastTwoGibibytes(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Segments.java"), """
            import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
            import java.lang.foreign.*;
            import org.braidmpi.*;

            public class Segments {
                public static void main(String[] args) {
                    try (Braid job = Braid.start(); Arena arena = Arena.ofConfined()) {
                        Communicator world = job.world();
                        int other = 1 - world.rank();
                        MemorySegment small = arena.allocateFrom(JAVA_DOUBLE, 1, world.rank());
                        Slice doubles = Slice.of(small, double.class);
                        world.allReduceInto(doubles, doubles, Op.SUM);
                        MemorySegment copy = world.sendReceive(small, other, other);
                        double[] array = new double[3];
                        MemorySegment twice = MemorySegment.ofArray(new double[] {0.75});
                        twice = world.allReduce(world.allReduce(twice, Op.SUM), Op.SUM);
                        array[0] = twice.getAtIndex(JAVA_DOUBLE, 0);
MemorySegment last = MemorySegment.ofArray(array).asSlice(16);
                        world.sendReceiveInto(Slice.of(doubles, 1, 2), other, last, other);
                        System.out.println(copy.getAtIndex(JAVA_DOUBLE, 0) + " " + java.util.Arrays.toString(array));

                        long count = (1L << 28) + 5;
                        MemorySegment large = Arena.ofAuto().allocate(JAVA_DOUBLE, count);
                        for (long i = 0; world.rank() == 0 && i < count; i++) {
                            large.setAtIndex(JAVA_DOUBLE, i, i);
                        }
                        if (world.rank() == 0) {
                            world.send(Slice.of(large, double.class), 1);
                            return;
                        }
                        long arrived = world.receiveInto(Slice.of(large, double.class), 0);
                        while (arrived > 0 && large.getAtIndex(JAVA_DOUBLE, arrived - 1) == arrived - 1) {
                            arrived--;
                        }
                        System.out.println(arrived + " wrong, last " + (long) large.getAtIndex(JAVA_DOUBLE, count - 1));
                    }
                }
            }
            """);
        Outcome job = Launch.mpirun("-n", "2", "java", "-XX:MaxDirectMemorySize=3g", source.toString())
                .env("JAVA_HOME", Lab.requireNewerJdk().toString())
                .run();
        assertEquals(
                List.of("0 wrong, last 268435460", "2.0 [3.0, 0.0, 1.0]", "2.0 [3.0, 0.0, 1.0]"),
                job.assertSucceeded().sortedLines());
    }

    static final class Programs {
        private static int ownRank;

        public static void main(String[] arguments) throws Exception {
            if (arguments[0].equals("collect")) {
                System.out.println(close(Braid.start(), null));
                return;
            }
            try (Braid job = Braid.start()) {
                ownRank = job.world().rank();
                run(arguments[0], job.world());
            } catch (IllegalStateException e) {
                if (!arguments[0].equals("catch")) {
                    throw e;
                }
                System.err.println("caught " + e.getMessage());
            }
        }

        private static Exception close(AutoCloseable resource, Exception first) {
            try {
                resource.close();
            } catch (Exception e) {
                first.addSuppressed(e);
            }
            return first;
        }

        private static void run(String scenario, Communicator world) throws Exception {
            switch (scenario + " " + world.rank()) {
                case "throw 1", "catch 1" -> throw new IllegalStateException("out of particles");
                case "throw 0", "catch 0" -> Thread.sleep(Long.MAX_VALUE);
                case "deadlock 0" -> world.receive(String.class, 2);
                case "deadlock 1" -> world.nonblocking().broadcast("", 0).await();
                case "filter 0", "filter 1" -> {
                    assertThrows(
                            BraidException.class,
                            () -> TaskPool.run(world, pool -> pool.submit(() -> new long[50_000])));
                    System.out.println(ownRank + " failed");
                }
                case "mismatch 0" -> world.barrier();
                case "mismatch 1" -> world.exclusiveScan(1, Op.SUM, 0);
                case "types 0" -> world.allReduce(1.0, Op.SUM);
                case "types 1" -> world.allReduce(1L, Op.SUM);
                case "calls 0", "calls 1" ->
                    world.nonblocking()
                            .allGather(world.sendReceive("x", 1 - ownRank, 1 - ownRank))
                            .await();
                default -> {
                    if (scenario.equals("pool")) {
                        loseEveryWorker(world);
                    }
                }
            }
        }

        private static int dieIf(boolean condition, int result) {
            if (condition) {
                Runtime.getRuntime().halt(137);
            }
            return result;
        }

        private static void loseEveryWorker(Communicator world) throws Exception {
            TaskPool.run(world, pool -> {
                List<Integer> results = pool.map(
                        n -> dieIf(ownRank == 2, n),
                        IntStream.range(0, 100).boxed().toList());
                System.out.println(results.stream().mapToInt(n -> n).sum());
                Throwable poisoned = assertThrows(ExecutionException.class, pool.submit(() -> dieIf(true, 0))::get)
                        .getCause();
                System.out.println(((BraidException) poisoned).kind());
                System.out.println(pool.submit(() -> dieIf(ownRank > 0, 7) + " at rank " + ownRank)
                        .get());
            });
            System.out.println(
                    Arrays.toString(Arrays.stream(world.failedRanks()).sorted().toArray()) + " " + world.agree(true)
                            + " " + world.shrink().size());
        }
    }
}
