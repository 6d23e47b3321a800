package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole jobs of processes, with small heaps. */
class UnderLoadTest {
    private static final String TINY = "btl_tcp_sndbuf 4096 btl_tcp_rcvbuf 4096 osc_queue_depth 16";

    private static Launch job(int ranks, String btl, String settings) {
        Launch launch = Launch.mpirun("-n", String.valueOf(ranks), "--mca", "btl", btl + ",self");
        String[] words = settings.split(" ");
        for (int i = 0; i + 1 < words.length; i += 2) {
            launch = launch.with("--mca", words[i], words[i + 1]);
        }
        return launch.javaOptions("-Xmx128m").limit(Duration.ofSeconds(110));
    }

    @Test
    void aShortReadStormCompletes() {
        job(4, "tcp", TINY)
                .java(ReadStorm.class, "16", "4096", "DIRECT_BUFFER")
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource({
        "sm, '', ALLOCATED DIRECT_BUFFER",
        "sm, btl_sm_segment_size 256k osc_queue_depth 2, ARRAY",
        "tcp, '', DIRECT_BUFFER",
        "tcp, " + TINY + ", DYNAMIC"
    })
    void aReadStormCompletes(String btl, String settings, String kinds) {
        job(4, btl, settings)
                .java(ReadStorm.class, ("16 1048576 " + kinds).split(" "))
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void aMillionOperationsSurviveARegistrationRace(String btl) {
        String out = job(2, btl, "")
                .java(RegistrationRace.class, "1000000", "100")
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
