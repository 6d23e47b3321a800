package org.braidmpi.system.rdma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import mpi.Win;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Whole jobs, as processes. Each costs half a minute in the guest, so each shows several things. */
class JobsOnRdma {
    /** Even root obeys the limit once it has lost the capability to lock memory. */
    private static List<String> withLockedMemoryLimit(int bytes) {
        List<String> words = new ArrayList<>(List.of("prlimit", "--memlock=" + bytes));
        if (System.getProperty("user.name").equals("root")) {
            words.addAll(List.of("setpriv", "--inh-caps=-ipc_lock", "--bounding-set=-ipc_lock"));
        }
        return words;
    }

    /** The reported routes, as "0 openib 1". */
    private static List<String> routes(Outcome job) {
        return job.messages().stream()
                .filter(line -> line.contains(" uses "))
                .map(line -> line.replaceAll("braid: rank (\\d+) on \\S+ uses (\\w+).*? to rank (\\d+).*", "$1 $2 $3"))
                .filter(route -> !route.contains("self"))
                .sorted()
                .toList();
    }

    @Test
    void verbsAloneCarryEverySizeAndTheCollectives() {
        Outcome job = RdmaSuite.mpirun("-n", "3", "--mca", "btl", "openib,self", "--report-transports")
                .java(Traffic.class, Integer.toString(16 << 20))
                .run()
                .assertSucceeded();
        assertEquals(
                List.of("0 openib 1", "0 openib 2", "1 openib 0", "1 openib 2", "2 openib 0", "2 openib 1"),
                routes(job));
        assertTrue(job.err().lines().allMatch(line -> line.contains(" uses ")), job::toString);
    }

    @Test
    void withNoFlagTwoHostsUseSharedMemoryAndVerbsTogetherUnderTheUsualLockedMemoryLimit() {
        Outcome job = RdmaSuite.mpirun("-n", "3", "--mca", "plm", "fork", "--host", "localhost:2,other:1")
                .with("--report-transports", "--mca", "btl_openib_max_btls", "1")
                .java(Traffic.class, Integer.toString(4 << 20))
                .under(withLockedMemoryLimit(8 << 20))
                .run()
                .assertSucceeded();
        assertEquals(List.of("0 openib 2", "0 sm 1", "1 openib 2", "1 sm 0", "2 openib 0", "2 openib 1"), routes(job));
        List<String> warnings = job.messages().stream()
                .filter(line -> line.startsWith("braid: rank 2 on ") && !line.contains(" uses "))
                .toList();
        assertEquals(1, warnings.size(), job::toString);
        assertEquals(job.messages(), job.err().lines().toList(), "the JVM has nothing to add");
        assertTrue(
                warnings.get(0).matches(".*large direct buffers are copied.*limit is 8192 KiB.*ulimit -l unlimited.*"),
                job::toString);
    }

    /** It takes the guest's network from under the device, which must never be done to a real host's. */
    @Test
    void aQueuePairFailsInMidTransferAndTheJobFinishesOnTcp() throws IOException {
        Assumptions.assumeTrue(System.getenv("SOFT_ROCE_GUEST") != null, "needs the Soft-RoCE guest");
        Launch launch = RdmaSuite.mpirun("-n", "2", "--mca", "btl", "openib,tcp", "--report-transports");
        try (Running job = launch.java(Transfers.class).stdin(null).start()) {
            job.awaitLines("flowing", 1);
            Launch.command("sh", "-c", "ip link set dummy0 down; ip addr del 192.0.2.1/24 dev dummy0")
                    .run()
                    .assertSucceeded();
            for (long end = System.nanoTime() + 120_000_000_000L;
                    !job.err().contains("carries it now");
                    LockSupport.parkNanos(100_000_000)) {
                assertTrue(job.isAlive() && System.nanoTime() < end, job::err);
            }
            job.input().write('e');
            job.input().flush();
            Outcome outcome =
                    job.finish().assertSucceeded().assertErrHas("broke on openib: from rxe0", "tcp carries it now");
            assertEquals(List.of("0 tcp 1", "1 tcp 0"), routes(outcome));
            System.out.println(outcome.err());
        } finally {
            Launch.command("sh", "-c", "ip addr replace 192.0.2.1/24 dev dummy0; ip link set dummy0 up; sleep 3")
                    .run();
        }
    }

    /** Long messages, puts and gets by RDMA, and accumulates, all checked, until rank 0 gets input. */
    static final class Transfers {
        private static final int LONGS = 1 << 17;

        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            int other = 1 - MPI.COMM_WORLD.getRank();
            LongBuffer out = MPI.newLongBuffer(LONGS);
            LongBuffer in = MPI.newLongBuffer(LONGS);
            LongBuffer memory = MPI.newLongBuffer(LONGS + 1);
            Win window = new Win(memory, LONGS + 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
            long round = 0;
            do {
                out.put(0, new SplittableRandom(Seed.VALUE + round).longs(LONGS).toArray());
                window.lock(MPI.LOCK_EXCLUSIVE, other, 0);
                window.put(out, LONGS, MPI.LONG, other, 0, LONGS, MPI.LONG);
                window.accumulate(new long[] {1}, 1, MPI.LONG, other, LONGS, 1, MPI.LONG, MPI.SUM);
                window.flush(other);
                window.get(in, LONGS, MPI.LONG, other, 0, LONGS, MPI.LONG);
                window.unlock(other);
                assertEquals(-1, out.mismatch(in));
                in.put(0, new long[LONGS]);
                MPI.COMM_WORLD.sendRecv(out, LONGS, MPI.LONG, other, 0, in, LONGS, MPI.LONG, other, 0);
                assertEquals(-1, out.mismatch(in));
                if (++round == 3 && other == 1) {
                    assertEquals("rdma", window.getPath(other));
                    System.out.println("flowing");
                }
            } while (MPI.COMM_WORLD.bcast(other == 1 && System.in.available() == 0, 0));
            window.free();
            assertEquals(round, memory.get(LONGS));
            MPI.Finalize();
        }
    }

    @Test
    void infoShowsThePortAndItsLimits() {
        Outcome info = Launch.braid("info").limit(Duration.ofMinutes(4)).run().assertSucceeded();
        for (String text : List.of("chosen: ", "GID ", "CQ entries", "bytes inline", "locked-memory limit: ")) {
            assertTrue(info.out().contains(text), info::toString);
        }
        assertEquals("", info.err());
    }
}
