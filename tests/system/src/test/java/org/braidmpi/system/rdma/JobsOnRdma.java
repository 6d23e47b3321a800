package org.braidmpi.system.rdma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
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

    @Test
    void infoShowsThePortAndItsLimits() {
        Outcome info = Launch.braid("info").limit(Duration.ofMinutes(4)).run().assertSucceeded();
        for (String text : List.of("chosen: ", "GID ", "CQ entries", "bytes inline", "locked-memory limit: ")) {
            assertTrue(info.out().contains(text), info::toString);
        }
        assertEquals("", info.err());
    }
}
