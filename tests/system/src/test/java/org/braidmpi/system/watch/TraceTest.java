package org.braidmpi.system.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceTest {
    private static final int ROUNDS = 40;
    private static final int THREADS = 3;

    @TempDir
    Path folder;

    /** No two messages of a sender have the same length, so an arrow that joins the wrong two calls shows. */
    static final class Mixed {
        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
            Comm world = MPI.COMM_WORLD;
            Comm copy = world.dup();
            int size = world.getSize();
            int next = (world.getRank() + 1) % size;
            byte[] out = new byte[300_000];
            for (int round = 0; round < ROUNDS; round++) {
                Comm comm = round % 2 == 0 ? world : copy;
                Request older = comm.iRecv(new byte[300_000], 300_000, MPI.BYTE, MPI.ANY_SOURCE, 7);
                Request newer = comm.iRecv(new byte[100], 100, MPI.BYTE, MPI.ANY_SOURCE, 7);
                Request large = comm.iSend(out, (round % 4 == 0 ? 200_000 : 1000) + round, MPI.BYTE, next, 7);
                comm.send(out, round, MPI.BYTE, next, 7);
                newer.waitFor();
                older.waitFor();
                large.waitFor();
                comm.allReduce(new int[5], 5, MPI.INT, MPI.SUM);
            }
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                int tag = 100 + i;
                Runnable talk = () -> org.junit.jupiter.api.Assertions.assertDoesNotThrow(() -> {
                    world.send(out, tag, MPI.BYTE, next, tag);
                    world.recv(new byte[200], 200, MPI.BYTE, MPI.ANY_SOURCE, tag);
                });
                threads.add(new Thread(talk, "a \"quoted\\ name\n" + i));
                threads.get(i).start();
            }
            for (Thread thread : threads) {
                thread.join();
            }
            MPI.Finalize();
        }
    }

    @Test
    void everyMessageHasAnArrowFromItsSendToItsReceive() throws IOException {
        Outcome job = traced("-n", "3", "--stats")
                .javaOptions("-ea")
                .java(Mixed.class)
                .run();
        System.out.println(job.err());
        job.assertSucceeded().assertErrHas("and " + 3 * (2 * ROUNDS + THREADS) + " arrows\n");
        assertWhole(3, 0);
    }

    @Tag(Lab.SLOW)
    @Test
    void itWorksAcrossHosts() throws IOException {
        traced("--mca", "plm", "fork", "-H", "localhost:2,other:2")
                .java(Mixed.class)
                .run()
                .assertSucceeded();
        assertWhole(4, 0);
    }

    /** The error is bounded by a round trip of Init, which a busy machine can make long; the clocks differ by a day. */
    @Tag(Lab.TAG)
    @Test
    void clocksThatDifferAreAligned() throws IOException {
        Lab.requireProgram("unshare");
        String[] shifted = {"unshare", "--time", "--monotonic", "86400"};
        Lab.require(Launch.command(shifted).with("true").run().status() == 0, "time namespaces");
        traced("-n", "1")
                .withBraidJar()
                .java(Mixed.class)
                .with(":", "-n", "2")
                .with(shifted)
                .java(Mixed.class)
                .run()
                .assertSucceeded();
        assertWhole(3, 5_000_000);
    }

    private void assertWhole(int ranks, long clockErrorNanos) throws IOException {
        Trace trace = Trace.read(file());
        assertEquals(0, trace.dropped());
        List<Trace.Arrow> arrows = trace.arrows();
        assertEquals(ranks * (2 * ROUNDS + THREADS), arrows.size());
        for (Trace.Arrow arrow : arrows) {
            assertEquals((arrow.start().rank() + 1) % ranks, arrow.finish().rank(), arrow::toString);
            assertEquals(arrow.sendCall().arg("bytes"), arrow.receiveCall().arg("bytes"), arrow::toString);
            assertEquals(arrow.finish().rank(), arrow.sendCall().arg("peer"), arrow::toString);
            assertEquals(arrow.start().rank(), arrow.receiveCall().arg("peer"), arrow::toString);
            assertTrue(arrow.start().nanos() <= arrow.finish().nanos() + clockErrorNanos, arrow::toString);
        }
        Map<String, Long> calls =
                trace.phase("X").stream().collect(Collectors.groupingBy(Trace.Entry::name, Collectors.counting()));
        assertEquals(ranks * ROUNDS, calls.get("allReduce"));
        assertEquals(ranks, calls.get("Finalize"));
        assertEquals(
                ranks * (1 + THREADS),
                trace.phase("X").stream().map(Trace.Entry::tid).distinct().count());
        assertTrue(trace.phase("M").stream()
                .anyMatch(entry -> entry.name().equals("thread_name")
                        && entry.args().get("name").getAsString().equals("a \"quoted\\ name\n0")));
    }

    static final class Burst {
        static final int MESSAGES = 20_000;

        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            for (int i = 0; i < MESSAGES; i++) {
                if (MPI.COMM_WORLD.getRank() == 0) {
                    MPI.COMM_WORLD.send(new byte[100], i % 100, MPI.BYTE, 1, 0);
                } else {
                    MPI.COMM_WORLD.recv(new byte[100], 100, MPI.BYTE, 0, 0);
                }
            }
            MPI.Finalize();
        }
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource({"mpi_trace_buffer,256", "mpi_trace_limit,1000"})
    void droppedEventsAreCountedAndTheArrowsThatAreLeftAreRight(String setting, String value) throws IOException {
        Outcome job = traced("-n", "2", "--mca", setting, value)
                .java(Burst.class)
                .run()
                .assertSucceeded();
        Trace trace = Trace.read(file());
        long kept = Long.parseLong(job.err().replaceAll("(?s).* has (\\d+) events.*", "$1"));
        job.assertErrHas("; " + trace.dropped() + " events were dropped");
        assertEquals(2 * (2 * Burst.MESSAGES + 1), kept + trace.dropped());
        assertFalse(trace.arrows().isEmpty());
        for (Trace.Arrow arrow : trace.arrows()) {
            if (arrow.sendCall() != null && arrow.receiveCall() != null) {
                assertEquals(arrow.sendCall().arg("bytes"), arrow.receiveCall().arg("bytes"));
            }
        }
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKillLeavesAReadableFile(boolean ofMpirun) throws Exception {
        try (Running job = traced("-n", "4").java(Stuck.class).stdin(null).start()) {
            job.awaitLines("ready ", 4);
            while (job.isAlive() && Files.size(file()) < 100_000) {
                Thread.sleep(20);
            }
            if (ofMpirun) {
                // Linux lets a stop wait for the end of a write, but a kill can cut one short between two pages.
                Running.signal(job.pid(), "STOP");
            }
            Running.signal(ofMpirun ? job.pid() : Stuck.pidOf(job, 3), "KILL");
            assertEquals(137, job.finish().status());
        }
        Trace trace = Trace.read(file());
        assertFalse(trace.arrows().isEmpty());
        assertTrue(ofMpirun
                || trace.phase("X").stream()
                        .anyMatch(call -> call.rank() == 1
                                && call.name().equals("recv")
                                && call.args().has("unfinished")));
    }

    @Tag(Lab.SLOW)
    @Test
    void whatCannotWorkIsRefusedBeforeAnyRankStarts() {
        Launch.mpirun("--trace", "/no/such/folder/t.json", "-n", "1", "true")
                .run()
                .assertFailed(1, "--trace: cannot write /no/such/folder/t.json");
        traced("--check", "-n", "1", "true").run().assertFailed(2, "--check", "cannot be combined with --trace");
    }

    private Path file() {
        return folder.resolve("trace.json");
    }

    private Launch traced(String... options) {
        return Launch.mpirun("--trace", file().toString()).with(options);
    }
}
