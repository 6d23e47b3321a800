package mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.braidmpi.base.settings.CounterStart;
import org.braidmpi.base.settings.Settings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long job's counters pass the widths of the fields that carry them. No call may then take another's data. */
class CounterLimitsTest {
    private static final int TAG_LAP = 1 << 18;

    @Test
    void twoPersistentCollectivesALapApartKeepTheirOwnData() {
        Ranks.run(2, world -> {
            int[] small = {1};
            int[] large = {1000};
            Prequest old = world.allReduceInit(small, 1, MPI.INT, MPI.SUM);
            for (int i = 1; i < TAG_LAP; i++) {
                world.barrierInit().free();
            }
            Prequest young = world.allReduceInit(large, 1, MPI.INT, MPI.SUM);
            Prequest[] both = world.getRank() == 0 ? new Prequest[] {old, young} : new Prequest[] {young, old};
            Prequest.startAll(both);
            Request.waitAll(both);
            assertEquals(List.of(2, 2000), List.of(small[0], large[0]));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 20})
    void collectivesObjectsAndWindowsWorkAcrossTheLimits(int headroom) {
        Ranks.run(3, Settings.DEFAULTS.with(CounterStart.HEADROOM.name(), headroom), world -> {
            int rank = world.getRank();
            for (int round = 0; round < 25; round++) {
                assertEquals(3 * round + 3, world.allReduce(round + rank, MPI.SUM));
                assertEquals(round, world.bcast(rank == 1 ? round : -1, 1));
                world.sendObject("round " + round, (rank + 1) % 3, 0);
                assertEquals("round " + round, world.recvObject(MPI.ANY_SOURCE, 0));
                int[] cell = new int[1];
                try (Win window = new Win(cell, 1, 1, MPI.INFO_NULL, world)) {
                    window.fence(0);
                    window.put(new int[] {round}, 1, MPI.INT, (rank + 1) % 3, 0, 1, MPI.INT);
                    window.fence(0);
                }
                assertEquals(round, cell[0]);
            }
        });
    }
}
