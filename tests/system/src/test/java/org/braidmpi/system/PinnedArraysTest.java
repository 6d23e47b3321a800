package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Long arrays over TCP, which go to and from the socket in place where the native calls can be loaded. */
class PinnedArraysTest {
    private static final String CALLS = "com.kenai.jffi.Invoker ";

    @TempDir
    Path folder;

    private static Outcome run(String after, String... javaOptions) {
        List<String> options = new ArrayList<>(List.of(javaOptions));
        options.add("-Xlog:class+load");
        Outcome job = Launch.mpirun("-n", "2", "--mca", "btl", "tcp", "--mca", "btl_tcp_pin_after", after)
                .javaOptions(options.toArray(String[]::new))
                .java(Program.class, String.valueOf(Seed.random().nextLong()))
                .run()
                .assertSucceeded();
        assertEquals("", job.err());
        return job;
    }

    @Test
    void everyByteArrivesWhileTheHeapIsCollected() {
        assertTrue(run("0", "-Xmx64m").out().contains(CALLS));
    }

    @Test
    @Tag(Lab.SLOW)
    void aJobThatMovesLittleLoadsNothingNative() {
        assertFalse(run("100g").out().contains("com.kenai"));
    }

    @Test
    @Tag(Lab.SLOW)
    void copiesDoTheWorkIfTheNativePartCannotBeUnpacked() {
        assertFalse(run("0", "-Djffi.extract.dir=" + folder.resolve("missing"))
                .out()
                .contains("LastError"));
    }

    @Test
    @Tag(Lab.SLOW)
    void anImpatientCollectorIsNotKeptWaiting() {
        assumeTrue(Runtime.version().feature() < 25, "later collectors always wait");
        assertFalse(run("0", "-XX:+UnlockDiagnosticVMOptions", "-XX:GCLockerRetryAllocationCount=2")
                .out()
                .contains("com.kenai"));
    }

    /** Messages that come before their receive and after it, into more room and into too little. */
    public static final class Program {
        private static final long GUARD = -7;

        public static void main(String[] args) throws Exception {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            world.setErrhandler(MPI.ERRORS_RETURN);
            Thread allocator = new Thread(Program::allocate);
            allocator.setDaemon(true);
            allocator.start();
            SplittableRandom plan = new SplittableRandom(Long.parseLong(args[0]));
            for (int round = 0; round < 60; round++) {
                long[] data = plan.split()
                        .longs(4000 + plan.nextInt(1 << plan.nextInt(10, 20)))
                        .toArray();
                int room = data.length + (plan.nextInt(4) == 0 ? plan.nextInt(-100, 100) : 0);
                boolean probes = plan.nextBoolean();
                if (world.getRank() == round % 2) {
                    world.send(data, data.length, MPI.LONG, 1 - round % 2, 0);
                } else {
                    receive(world, data, room, probes);
                }
            }
            MPI.Finalize();
        }

        private static void receive(Intracomm world, long[] data, int room, boolean probes) throws MPIException {
            long[] in = new long[room + 2];
            Arrays.fill(in, GUARD);
            long[] expected = in.clone();
            System.arraycopy(data, 0, expected, 1, Math.min(room, data.length));
            if (probes) {
                world.probe(MPI.ANY_SOURCE, 0);
            }
            int error = MPI.SUCCESS;
            try {
                world.recv(MPI.slice(in, 1), room, MPI.LONG, MPI.ANY_SOURCE, 0);
            } catch (MPIException e) {
                error = e.getErrorClass();
            }
            if (error != (room < data.length ? MPI.ERR_TRUNCATE : MPI.SUCCESS) || !Arrays.equals(expected, in)) {
                throw new AssertionError("error " + error + ", first wrong at " + Arrays.mismatch(expected, in));
            }
        }

        /** Arrays so large that they need a full collection. */
        private static void allocate() {
            for (long[] kept = {}; ; LockSupport.parkNanos(kept.length)) {
                kept = new long[1 << 20];
            }
        }
    }
}
