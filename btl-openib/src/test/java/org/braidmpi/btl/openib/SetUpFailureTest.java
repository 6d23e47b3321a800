package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.BmlSettings;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.btl.testkit.Leaks;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whichever verb of the set-up fails, and however it says so, the job gets right results and nothing leaks. */
class SetUpFailureTest {
    private static final int[] ERROR_FORMS = {22, -22, 12, -12, 38, -38, 95, -95, -1};
    private static final List<String> ALL_OPENIB = List.of("0-1 openib", "0-2 openib", "1-2 openib");
    private static final List<String> ALL_TCP = List.of("0-1 tcp", "0-2 tcp", "1-2 tcp");
    private static final List<String> RANK_1_TCP = List.of("0-1 tcp", "0-2 openib", "1-2 tcp");
    private static final Settings SETTINGS = ShutdownRace.SMALL
            .with("btl_openib_max_inline_data", 64)
            .with("btl_openib_pkey", 0x7fff)
            .with(BmlSettings.REPORT.name(), true);

    private final PrintStream stderr = System.err;
    private final ByteArrayOutputStream said = new ByteArrayOutputStream();

    /** The call of the verb that comes after this many successes fails, and so do all later ones. */
    private record Step(String verb, int successes, boolean sharedQueue) {}

    static Stream<Step> steps() {
        Stream<Step> shared = Stream.of(
                        "getDeviceList 0 1",
                        "openDevice 0 1",
                        "queryDevice 0",
                        "queryPort 0",
                        "queryGid 0",
                        "queryPkey 0",
                        "allocPd 0",
                        "createCompChannel 0",
                        "createCq 0",
                        "createSrq 0",
                        "regMr 0 1",
                        "postSrqRecv 0",
                        "createQp 0 1",
                        "waiter 0",
                        "modifyQp 0 1 2",
                        "postSend 0")
                .map(line -> line.split(" "))
                .flatMap(words -> Stream.of(words).skip(1).map(n -> new Step(words[0], Integer.parseInt(n), true)));
        return Stream.concat(shared, Stream.of(new Step("regMr", 1, false), new Step("postRecv", 0, false)));
    }

    static String symbol(String verb) {
        return verb.equals("waiter")
                ? "eventfd"
                : "ibv_" + verb.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }

    @BeforeEach
    void listen() {
        System.setErr(new PrintStream(said, true, StandardCharsets.UTF_8));
    }

    @AfterEach
    void stopListening() {
        System.setErr(stderr);
    }

    private String said() {
        return said.toString(StandardCharsets.UTF_8);
    }

    private static List<String> run(Fabric fabric, Settings settings) {
        List<String> routes = RankJob.exchange(3, settings, List.of(fabric.provider(), new TcpProvider()), 3000);
        fabric.assertReleased();
        return routes;
    }

    private void failAndRun(Step step, int status, boolean everywhere) {
        Fabric fabric = new Fabric(Card.infiniBand());
        for (int rank : everywhere ? new int[] {0, 1, 2} : new int[] {1}) {
            fabric.host(rank).fail(step.verb, step.successes, status);
        }
        said.reset();
        List<String> routes = run(fabric, SETTINGS.with("btl_openib_use_srq", step.sharedQueue));
        String label = step + " with " + status + (everywhere ? " everywhere: " : " at rank 1: ") + said();
        if (step.verb.equals("createSrq") && (Math.abs(status) == 38 || Math.abs(status) == 95)) {
            assertEquals(ALL_OPENIB, routes, label);
            return;
        }
        assertEquals(everywhere ? ALL_TCP : RANK_1_TCP, routes, label);
        String error = status == -1 ? "the driver gave no reason" : "(errno " + Math.abs(status) + ")";
        assertTrue(said().contains(symbol(step.verb) + "(") && said().contains(error), label);
    }

    @ParameterizedTest
    @MethodSource("steps")
    void eachStepFailsInOneForm(Step step) {
        Random random = Seed.random(step.toString().hashCode());
        failAndRun(step, ERROR_FORMS[random.nextInt(ERROR_FORMS.length)], false);
        failAndRun(step, ERROR_FORMS[random.nextInt(ERROR_FORMS.length)], true);
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @MethodSource("steps")
    void eachStepFailsInEveryForm(Step step) throws InterruptedException {
        failAndRun(step, ERROR_FORMS[0], false);
        Leaks leaks = new Leaks();
        for (int status : ERROR_FORMS) {
            failAndRun(step, status, false);
            failAndRun(step, status, true);
        }
        leaks.assertNone();
    }

    @Test
    void aResizeThatFailsInAnyFormLeavesAWorkingQueue() throws Unavailable {
        for (int status : ERROR_FORMS) {
            Fabric fabric = new Fabric(Card.infiniBand());
            fabric.host(1).fail("resizeCq", 0, status);
            try (SteppedJob job = new SteppedJob(6, Settings.DEFAULTS, fabric.provider(), Seed.VALUE)) {
                IntStream.of(0, 2, 3, 4, 5).forEach(peer -> job.connect(1, peer));
                job.finish();
            }
            fabric.assertClean();
            boolean worthRetrying = Math.abs(status) == 22 || Math.abs(status) == 12;
            assertEquals(worthRetrying ? 2 : 1, fabric.host(1).injections(), "tries after status " + status);
        }
    }

    @Test
    void belowTheFloorTheJobRunsOnTcp() {
        assertEquals(ALL_TCP, run(new Fabric(Card.infiniBand()), SETTINGS.with("btl_openib_max_cq_size", 63)));
        assertTrue(said().contains("needs 64 entries, but btl_openib_max_cq_size is 63"), said());
        assertEquals(ALL_TCP, run(new Fabric(Card.with(card -> card.grantedCqe = 63)), SETTINGS));
        assertTrue(said().contains("ibv_create_cq(fake0, cqe=64) failed: invalid argument (errno 22)"), said());
        assertEquals(ALL_OPENIB, run(new Fabric(Card.with(card -> card.grantedCqe = 64)), SETTINGS));
    }

    @Test
    void aFabricThatCarriesNoPacketsIsFoundOutBeforeAnyDataIsSent() {
        Fabric fabric = new Fabric(rank -> List.of(Card.with(card -> card.cable = rank % 2)));
        assertEquals(RANK_1_TCP, run(fabric, SETTINGS));
        assertTrue(said().contains("the first message failed: the peer did not answer"), said());
    }

    @Test
    void portsOfDifferentKindsOrSubnetsAreNotPaired() {
        assertEquals(RANK_1_TCP, run(new Fabric(rank -> List.of(Card.with(c -> c.ethernet = rank == 1))), SETTINGS));
        assertEquals(RANK_1_TCP, run(new Fabric(rank -> List.of(Card.with(c -> c.subnet += rank % 2))), SETTINGS));
        assertTrue(said().contains("no two ports share a subnet or a kind of address"), said());
    }

    @Test
    void aLowLockedMemoryLimitIsToldOnceWithItsRemedy() {
        Fabric fabric = new Fabric(Card.infiniBand());
        IntStream.range(0, 3).forEach(rank -> fabric.host(rank).lockedMemoryLimit = 4096);
        assertEquals(ALL_TCP, run(fabric, SETTINGS.with(BmlSettings.REPORT.name(), false)));
        assertEquals(1, said().lines().count(), said());
        assertTrue(said().contains("ibv_reg_mr(fake0, addr=0x") && said().contains("`ulimit -l"), said());
    }

    @Test
    void aDemandForOpenibFailsAtOnceWithTheReason() {
        Fabric fabric = new Fabric(Card.with(card -> card.active = false));
        RuntimeException failure =
                assertThrows(RuntimeException.class, () -> run(fabric, SETTINGS.with("btl", "openib,self")));
        assertTrue(failure.getMessage().contains("fake0:1 is skipped: it is not active"), failure.getMessage());
    }
}
