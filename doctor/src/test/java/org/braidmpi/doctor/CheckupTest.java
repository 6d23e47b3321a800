package org.braidmpi.doctor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CheckupTest {
    private static final Checkup SOUND =
            new Checkup("a", "", "17.0.15", "unlimited", 1L << 30, List.of("openib"), List.of());

    @Test
    void eachFaultOfAHostComesWithItsRemedy() {
        assertEquals(List.of(), SOUND.faults(SOUND, -900_000));
        List<String> faults =
                new Checkup("b", "", "21", "8192 KiB", 64 << 20, List.of("ofi"), List.of()).faults(SOUND, -2_000_000);
        assertLinesMatch(
                List.of(
                        "it has Java 21, but a has 17.0.15.*",
                        ".* -2000 ms off.*NTP",
                        ".*8192 KiB.*ulimit -l.*",
                        ".*64 MiB.*--shm-size.*"),
                faults);
    }

    @Test
    void aPairThatLeavesItsCardsUnusedIsAFault() {
        Measurement pair = new Measurement(0, 2, "tcp", Map.of("openib", "its link is down"), 1, 1);
        assertNull(pair.fault(List.of()));
        assertEquals("they use tcp, and not openib: its link is down", pair.fault(List.of("openib")));
    }
}
