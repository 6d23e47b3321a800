package org.braidmpi.bench.cases;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Harness;
import org.braidmpi.bench.worker.Job;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HarnessTest {
    @ParameterizedTest
    @CsvSource({
        "2, rewritten arrays, 1024",
        "3, untouched buffers, 136",
        "3, rewritten buffers, 67",
        "4, untouched arrays, 3"
    })
    void everyOperationRunsWithCheckedPayloads(int ranks, String how, int size) {
        StringBuilder commands = new StringBuilder();
        for (Benchmark benchmark : Benchmark.values()) {
            commands.append(
                    "open " + benchmark + " " + size + " " + how + (ranks == 2 ? "\nrush" : "\nrun") + " 1\nclose\n");
        }
        List<String> replies = serve(ranks, commands.toString(), worker -> worker);
        assertEquals(1 + 3 * Benchmark.values().length, replies.size());
        for (int i = 2; i < replies.size(); i += 3) {
            assertTrue(figure(replies.get(i), "value") > 0, replies.get(i));
        }
    }

    @Test
    void percentilesAreInOrder() {
        String reply = serve(2, "open pingpong 8 untouched arrays\nwarm 20\nsample 5\nclose\n", worker -> worker)
                .get(3);
        assertTrue(figure(reply, "samples") >= 1, reply);
        assertTrue(figure(reply, "p50") <= figure(reply, "p99"), reply);
        assertTrue(figure(reply, "p99") <= figure(reply, "max"), reply);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1024 untouched arrays", "1024 rewritten buffers", "100 untouched buffers"})
    void aLostLastElementIsNoticed(String how) {
        InProcessJob.Aborted failure = assertThrows(
                InProcessJob.Aborted.class,
                () -> serve(
                        2,
                        "open any " + how + "\n",
                        worker -> new Replaced(worker, traffic -> {
                            Payload payload = traffic.newPayload(traffic.size(), 1);
                            return () -> sendAllButLast(payload, worker.rank());
                        })));
        assertTrue(failure.getMessage().contains("wrong payload on rank 1"), failure.getMessage());
    }

    @Test
    void allocationIsCountedForEachOperation() {
        Object[] kept = new Object[1];
        Function<Traffic, Workload> wasteful = traffic -> () -> kept[0] = new byte[100_000];
        String reply = serve(2, "open any 8 untouched arrays\nrun 20\n", worker -> new Replaced(worker, wasteful))
                .get(2);
        assertEquals(100_000, figure(reply, "allocated"), 20_000);
    }

    private static void sendAllButLast(Payload payload, int rank) throws MPIException {
        mpi.Datatype type = payload.isDoubles ? MPI.DOUBLE : MPI.BYTE;
        if (rank == 0) {
            payload.write(0, 0);
            MPI.COMM_WORLD.send(payload.data, payload.count - 1, type, 1, 0);
        } else {
            MPI.COMM_WORLD.recv(payload.data, payload.count, type, 0, 0);
            payload.read(0, 0, 0);
        }
    }

    private static List<String> serve(int ranks, String commands, Function<Job, Job> change) {
        ByteArrayOutputStream replies = new ByteArrayOutputStream();
        ThreadRanks.run(ranks, () -> {
            MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
            new Harness(change.apply(new Worker()))
                    .serve(
                            new ByteArrayInputStream(commands.getBytes(StandardCharsets.UTF_8)),
                            new PrintStream(replies));
            MPI.Finalize();
        });
        return replies.toString().lines().toList();
    }

    private static double figure(String reply, String name) {
        return Double.parseDouble(reply.split(" " + name + "=")[1].split(" ")[0]);
    }

    /** A job whose every operation is the given one. */
    private record Replaced(Job job, Function<Traffic, Workload> workload) implements Job {
        @Override
        public int rank() {
            return job.rank();
        }

        @Override
        public int ranks() {
            return job.ranks();
        }

        @Override
        public void send(double[] values, int dest) throws Exception {
            job.send(values, dest);
        }

        @Override
        public void receive(double[] values, int source) throws Exception {
            job.receive(values, source);
        }

        @Override
        public ByteBuffer newBytes(int count) {
            return job.newBytes(count);
        }

        @Override
        public DoubleBuffer newDoubles(int count) {
            return job.newDoubles(count);
        }

        @Override
        public Workload open(String operation, Traffic traffic) {
            return workload.apply(traffic);
        }
    }
}
