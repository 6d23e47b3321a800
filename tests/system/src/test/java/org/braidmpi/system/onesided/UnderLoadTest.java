package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole jobs of processes, with small heaps. */
@Timeout(320)
class UnderLoadTest {
    private static final String TINY = "btl_tcp_sndbuf 4096 btl_tcp_rcvbuf 4096 osc_queue_depth 16";

    private static Launch job(int ranks, String btl, String settings) {
        Launch launch = Launch.mpirun("-n", String.valueOf(ranks), "--mca", "btl", btl + ",self");
        String[] words = settings.split(" ");
        for (int i = 0; i + 1 < words.length; i += 2) {
            launch = launch.with("--mca", words[i], words[i + 1]);
        }
        return launch.javaOptions("-Xmx128m").limit(Duration.ofSeconds(300));
    }

    @Test
    void aShortReadStormCompletes() {
        job(4, "tcp", TINY)
                .java(ReadStorm.class, "16", "4096", "DIRECT_BUFFER")
                .run()
                .assertSucceeded();
    }

    /** A round of 1 MiB moves 3 GiB, which would take a million system calls on each side of the tiniest buffers. */
    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource({
        "sm, '', 1048576 ALLOCATED DIRECT_BUFFER",
        "sm, btl_sm_segment_size 256k osc_queue_depth 2, 1048576 ARRAY",
        "tcp, '', 1048576 DIRECT_BUFFER",
        "tcp, btl_tcp_sndbuf 32k btl_tcp_rcvbuf 32k osc_queue_depth 16, 1048576 DYNAMIC",
        "tcp, " + TINY + ", 65536 DYNAMIC"
    })
    void aReadStormCompletes(String btl, String settings, String mostBytesAndKinds) {
        job(4, btl, settings)
                .java(ReadStorm.class, ("16 " + mostBytesAndKinds).split(" "))
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void aMillionOperationsSurviveARegistrationRace(String btl) {
        String out = job(2, btl, "")
                .java(RegistrationRace.class, "1000000", "280")
                .run()
                .assertSucceeded()
                .out();
        assertTrue(Long.parseLong(out.strip().substring("operations ".length())) >= 1_000_000, out);
    }

    @Tag(Lab.SLOW)
    @Test
    void everyMethodWorksBetweenProcesses() {
        job(3, "sm", "")
                .java(AllChecks.class, "20", "ALLOCATED", "SHARED", "LIBRARY_BUFFER", "DYNAMIC")
                .run()
                .assertSucceeded();
    }
}
