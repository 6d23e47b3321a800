package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.testkit.Leaks;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShutdownTest {
    private static final List<Card> CARDS = List.of(Card.infiniBand(), Card.modestRoce());

    private static List<String> cycle(long seed, boolean draining) throws Unavailable {
        Fabric fabric = new Fabric(CARDS.get((int) (seed & 1))).delayed(seed);
        List<String> problems = new ArrayList<>(ShutdownRace.cycle(fabric.provider(), seed, draining));
        problems.addAll(fabric.errors());
        fabric.assertReleased();
        return problems;
    }

    /** Each cycle has a fabric of its own, so all cores can share them. */
    private static void cycles(int count) {
        LongStream.range(Seed.VALUE, Seed.VALUE + count).parallel().forEach(seed -> {
            String replay = "-Dseed=" + seed;
            assertEquals(List.of(), assertDoesNotThrow(() -> cycle(seed, true), replay), replay);
        });
    }

    @Test
    void finalizingAtOnceShowsNoErrorHangOrLeak() {
        cycles(150);
    }

    @Test
    @Tag(Lab.SLOW)
    @Timeout(900)
    void norDoTenThousandCycles() {
        cycles(10_000);
    }

    @Test
    void wholeRanksFinalizeAsCleanly() {
        for (long seed = Seed.VALUE; seed < Seed.VALUE + 20; seed++) {
            Fabric fabric = new Fabric(CARDS.get((int) (seed & 1))).delayed(seed);
            assertEquals(List.of(), ShutdownRace.cycleOfWholeRanks(fabric.provider(), seed));
            fabric.assertClean();
        }
    }

    @Test
    void withoutTheDrainTheSameCyclesFail() throws Unavailable {
        List<String> problems = List.of();
        for (long seed = Seed.VALUE; seed < Seed.VALUE + 150 && problems.isEmpty(); seed++) {
            problems = cycle(seed, false);
        }
        assertFalse(problems.isEmpty(), "the cycles cannot tell whether there is a drain");
    }

    @Test
    void aHandshakeUnderWayAtFinalizeEndsEitherWay() throws Unavailable {
        for (long seed = Seed.VALUE; seed < Seed.VALUE + 100; seed++) {
            Fabric fabric = new Fabric(Card.infiniBand()).delayed(seed);
            try (SteppedJob job = new SteppedJob(2, ShutdownRace.SMALL, fabric.provider(), seed)) {
                Endpoint endpoint = job.rank(0).endpoint(1);
                job.rank(0).act(() -> assertEquals(Endpoint.REFUSED, endpoint.send(1, 0, 0, 0, new Cursor(), 0)));
                job.finish(true);
                assertTrue(job.complaints().stream().allMatch(text -> text.endsWith("it is in Finalize")));
            }
            fabric.assertClean();
        }
    }

    @Test
    void aDeadPeerIsReportedAndDoesNotHoldUpTheDrain() throws Unavailable {
        Fabric fabric = new Fabric(Card.infiniBand());
        try (SteppedJob job = new SteppedJob(2, ShutdownRace.SMALL, fabric.provider(), Seed.VALUE)) {
            job.connect(0, 1);
            job.rank(1).close();
            job.runUntil(job.rank(0).btl()::drain);
            assertEquals(
                    List.of("lost rank 1: from fake0:1 to fake0:1, a send failed: the peer did not answer: it died, a "
                            + "link is down, or the GID, MTU or partition is wrong (completion status 12, vendor error "
                            + "0x88)"),
                    job.complaints());
        }
        fabric.assertReleased();
    }

    @Test
    void aDeviceThatLosesFlushedCompletionsDoesNotHangTheClose() throws Unavailable {
        Fabric fabric = new Fabric(Card.infiniBand());
        fabric.host(0).losesFlushes = true;
        try (SteppedJob job = new SteppedJob(3, ShutdownRace.SMALL, fabric.provider(), Seed.VALUE)) {
            job.connect(0, 1);
            job.connect(0, 2);
            job.finish();
        }
        fabric.assertClean();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "destroyQp",
                "destroySrq",
                "destroyCq",
                "deregMr",
                "deallocPd",
                "destroyCompChannel",
                "closeDevice"
            })
    void whatCannotBeDestroyedIsNamedAndTheRestGoesOn(String verb) throws Exception {
        Leaks leaks = new Leaks();
        Fabric fabric = new Fabric(Card.infiniBand());
        try (SteppedJob job = new SteppedJob(2, ShutdownRace.SMALL, fabric.provider(), Seed.VALUE)) {
            job.connect(0, 1);
            fabric.host(0).fail(verb, 0, NativeFailure.EBUSY);
            job.finish(true);
            assertEquals(1, job.complaints().size());
            String expected = "while closing fake0:1: " + SetUpFailureTest.symbol(verb) + "(fake0";
            assertTrue(job.complaints().get(0).startsWith(expected), job.complaints()::toString);
        }
        assertEquals(2, fabric.host(0).calls("closeDevice"), "once after the survey, and once at the end");
        // Memory that stays registered is kept by a thread of its own.
        if (!verb.equals("deregMr")) {
            leaks.assertNone();
        }
    }
}
