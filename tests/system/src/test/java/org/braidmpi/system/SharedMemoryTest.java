package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.btl.testkit.FaultyProvider;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shared memory and the choice of transports, between real processes. */
class SharedMemoryTest {
    /** Every pair exchanges a short and a long message, in arrays and in the library's buffers. */
    static final class AllPairs {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            Comm world = MPI.COMM_WORLD;
            int rank = world.getRank();
            int size = world.getSize();
            for (int length : new int[] {8, 300_000}) {
                ByteBuffer mine = MPI.newByteBuffer(length).put(0, bytesOf(rank, length));
                byte[] got = new byte[length];
                for (int step = 1; step < size; step++) {
                    int source = (rank - step + size) % size;
                    Object out = step % 2 == 0 ? mine : bytesOf(rank, length);
                    world.sendRecv(out, length, MPI.BYTE, (rank + step) % size, 0, got, length, MPI.BYTE, source, 0);
                    assertArrayEquals(bytesOf(source, length), got);
                }
                long[] sums = new long[length / 8];
                Arrays.fill(sums, rank);
                world.allReduce(sums, sums.length, MPI.LONG, MPI.SUM);
                assertTrue(Arrays.stream(sums).allMatch(sum -> sum == size * (size - 1L) / 2));
            }
            MPI.Finalize();
        }

        private static byte[] bytesOf(int rank, int length) {
            byte[] bytes = new byte[length];
            Seed.random(rank).nextBytes(bytes);
            return bytes;
        }
    }

    /** Holds a file in shared memory, and waits for ever. */
    static final class Holder {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            ByteBuffer held = MPI.newByteBuffer(1 << 20);
            System.out.println("pid " + ProcessHandle.current().pid());
            Thread.sleep(Long.MAX_VALUE);
            held.clear();
        }
    }

    private static long pairsOn(String btl, Outcome job) {
        return job.messages().stream()
                .filter(line -> line.contains(" uses " + btl + " to "))
                .count();
    }

    @Tag(Lab.TAG)
    @ParameterizedTest
    @CsvSource({"64m,240,240", "1m,240,240", "128k,0,239"})
    void sixteenRanksRunWithASmallDevShm(String size, int leastOnSm, int mostOnSm) {
        Lab.requireRoot();
        Lab.requireProgram("unshare");
        String script = "mount -t tmpfs -o size=" + size + " shm /dev/shm && \"$@\" && ls /dev/shm";
        Outcome job = Launch.mpirun("-n", "16", "--report-transports")
                .java(AllPairs.class)
                .under(List.of("unshare", "-m", "sh", "-c", script, "sh"))
                .env("OMPI_MCA_btl_sm_backing_directory", null)
                .run()
                .assertSucceeded();
        assertEquals("", job.out(), "files left in /dev/shm");
        assertEquals(240, pairsOn("sm", job) + pairsOn("tcp", job), job::toString);
        assertTrue(leastOnSm <= pairsOn("sm", job) && pairsOn("sm", job) <= mostOnSm, job::toString);
    }

    @ParameterizedTest
    @ValueSource(strings = {"open", "reach"})
    void aTransportThatFailsOnOneRankIsDroppedForItsPairsOnly(String step) {
        Outcome job = Launch.mpirun(
                        "-n",
                        "3",
                        "--report-transports",
                        "--mca",
                        "btl",
                        "faulty,tcp",
                        "--mca",
                        "btl_faulty",
                        "btl=sm,rank=1," + step)
                .classPathOf(FaultyProvider.class)
                .java(AllPairs.class)
                .run()
                .assertSucceeded();
        assertEquals(2, pairsOn("faulty", job), job::toString);
        assertEquals(4, pairsOn("tcp", job), job::toString);
        job.assertErrHas("not faulty: an injected failure to " + step + " (at rank 1)");
    }

    @Test
    void withNoTransportLeftTheJobEndsAndNamesBothRanksAndEachReason() {
        Launch.mpirun("-n", "2", "--mca", "btl", "sm", "--mca", "btl_sm_backing_directory", "/nonexistent")
                .java(AllPairs.class)
                .run()
                .assertEnded(1)
                .assertErrHas(
                        "no transport joins",
                        "rank 0 on",
                        "rank 1 on",
                        "sm: cannot reserve",
                        "/nonexistent",
                        "tcp: the setting btl leaves it out");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a rank", "the launcher", "everything"})
    void noFileOutlivesAKill(String victim, @TempDir Path memory, @TempDir Path temporary) {
        Supplier<Launch> mpirun = () -> Launch.mpirun("-n", "2", "--mca", "btl_sm_backing_directory", memory.toString())
                .env("TMPDIR", temporary.toString());
        try (Running job = mpirun.get().java(Holder.class).start()) {
            List<Long> ranks =
                    job.awaitLines("pid ", 2).stream().map(Long::valueOf).toList();
            assertEquals(2, memory.toFile().list().length);
            List<Long> victims = switch (victim) {
                case "a rank" -> ranks.subList(0, 1);
                case "the launcher" -> List.of(job.pid());
                // The launcher comes last, as its watcher then ends any rank that is left.
                default -> List.of(ranks.get(0), ranks.get(1), job.pid());
            };
            victims.forEach(pid -> Running.signal(pid, "STOP"));
            victims.forEach(pid -> Running.signal(pid, "KILL"));
            job.finish();
        }
        if (victim.equals("everything")) {
            mpirun.get().java(AllPairs.class).run().assertSucceeded();
        }
        assertEquals(List.of(), List.of(memory.toFile().list()));
    }
}
