package org.braidmpi.base.settings;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CounterStartTest {
    @Test
    void countersStartAtZeroUnlessAsked() {
        assertEquals(0, CounterStart.below(1L << 32, Settings.DEFAULTS));
    }

    @Test
    void theHeadroomIsTakenFromTheLimit() {
        Settings settings = Settings.DEFAULTS.with("mpi_counter_headroom", 300);
        assertEquals((1L << 32) - 300, CounterStart.below(1L << 32, settings));
        assertEquals(0, CounterStart.below(256, settings));
    }
}
