package org.braidmpi.bench.tune;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;
import org.braidmpi.bench.results.Subject;
import org.junit.jupiter.api.Test;

class KnobTest {
    private static final Tunable CUT_OVER =
            new Tunable("limit", List.of("0", "1g"), List.of(), List.of(), cell -> 2L * cell.size());
    private static final Tunable CHOICE = new Tunable("chunk", List.of("8k", "64k"), List.of(), List.of(), null);

    @Test
    void onlyTheTrialsOfCollectivesGoWithoutTheSharedSegment() {
        for (Tunable tunable : Tunable.all()) {
            boolean pointToPoint = tunable.operations().contains("pingpong");
            assertEquals(pointToPoint ? "" : "--mca coll_shm_ranks 0", String.join(" ", tunable.conditions()));
        }
    }

    @Test
    void theCutOverIsTheLastSizeAtWhichTheSmallAlgorithmWins() {
        List<Cell> cells = List.of(
                cell(CUT_OVER, 100, 10, 30, 10), cell(CUT_OVER, 400, 40, 40, 20), cell(CUT_OVER, 1600, 80, 80, 160));
        Tunable.Advice advice = CUT_OVER.advise(cells).orElseThrow();
        assertEquals(800, advice.value());
        assertEquals(Math.cbrt(0.5), advice.ratio(), 1e-9);
    }

    @Test
    void aChoiceMustWinOverAllCells() {
        List<Cell> cells = List.of(cell(CHOICE, 100, 10, 5, 8), cell(CHOICE, 400, 10, 30, 8));
        assertEquals(64 << 10, CHOICE.advise(cells).orElseThrow().value());
    }

    @Test
    void aSmallGainChangesNothing() {
        assertEquals(Optional.empty(), CHOICE.advise(List.of(cell(CHOICE, 100, 100, 97, 120))));
    }

    private static Cell cell(Tunable tunable, int size, double present, double... others) {
        List<Series> series = new ArrayList<>(List.of(new Series(Series.BRAID, List.of(present), Map.of())));
        for (int i = 0; i < others.length; i++) {
            series.add(new Series(
                    Contenders.nameOf(tunable.options(tunable.values().get(i))), List.of(others[i]), Map.of()));
        }
        return new Cell(new Subject("", "bcast", size, 2, "sm", "", ""), Cell.NANOS, series, Map.of());
    }
}
