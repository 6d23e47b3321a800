package org.braidmpi.pml;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.sm.SmProvider;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.btl.testkit.FaultyProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The BML's choice of routes, tested here because it takes real transports and real messages. */
class RoutingTest {
    private static List<BtlProvider> providers(String smFaults, String tcpFaults) {
        return List.of(
                new FaultyProvider(new TcpProvider(), tcpFaults), new FaultyProvider(new SmProvider(), smFaults));
    }

    /** Talks to every rank, and returns the first letter of each route, a row for each rank. */
    private static String routes(InProcessJob job, String settings, List<BtlProvider> providers) {
        Map<Integer, String> rows = new java.util.concurrent.ConcurrentSkipListMap<>();
        Member.run(job, settings, providers, member -> {
            StringBuilder row = new StringBuilder();
            for (int peer = 0; peer < member.bml.peers().count(); peer++) {
                member.meet(peer);
                row.append(
                        peer == member.rank ? '-' : member.bml.route(peer).btl().charAt(0));
            }
            rows.put(member.rank, row.toString());
        });
        return String.join(" ", rows.values());
    }

    private static String failure(String settings, List<BtlProvider> providers) {
        return assertThrows(InProcessJob.Aborted.class, () -> routes(InProcessJob.onOneHost(2), settings, providers))
                .getMessage();
    }

    @Test
    void sharedMemoryServesAHostAndTcpTheRest() {
        assertEquals(
                "-tst t-tt st-t ttt-", routes(new InProcessJob(List.of("a", "b", "a", "c")), "", providers("", "")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"tcp;-t t-", "^sm;-t t-", "^openib,tcp;-s s-", "tcp,vader,self;-s s-"})
    void theSettingSelects(String btl, String expected) {
        assertEquals(expected, routes(InProcessJob.onOneHost(2), "btl=" + btl, providers("", "")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"open", "reach"})
    void bothEndsFallBackWhenOneRankFails(String step) {
        assertEquals("-ts t-t st-", routes(InProcessJob.onOneHost(3), "", providers("rank=1," + step, "")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"open", "reach", "connect"})
    void withNoTransportLeftTheErrorNamesBothRanksAndEveryReason(String step) {
        String message = failure("btl_tcp_connect_timeout=1", providers("rank=0,open", "rank=1," + step));
        for (String part : List.of(
                "rank 0 on localhost",
                "rank 1 on localhost",
                "sm: an injected failure to open (at rank 0)",
                "tcp: an injected failure to")) {
            assertTrue(message.contains(part), message);
        }
    }

    @Test
    void aWrongSelectionIsAnError() {
        assertTrue(failure("btl=tpc", providers("", "")).contains("there is no transport \"tpc\""));
        assertTrue(failure("btl=sm,^tcp", providers("", "")).contains("^ may stand only once"));
        assertTrue(failure("btl=self", providers("", "")).contains("the setting btl leaves it out"));
        assertEquals("-", routes(InProcessJob.onOneHost(1), "btl=self", providers("", "")));
    }

    @Test
    void aLinkThatCannotBeRepairedEndsTheJobWithItsReason() {
        for (int seconds = 0; seconds <= 1; seconds++) {
            String message = failure("btl=tcp btl_repair_timeout=" + seconds, providers("", "rank=0,die=1"));
            assertTrue(
                    message.contains("no way to it has come back\n  tcp: an injected death of the link (at rank 0)"),
                    message);
        }
    }

    @Test
    void ranksOpenAndCloseAgainAndAgain() {
        InProcessJob job = new InProcessJob(List.of("a", "a", "b"));
        for (int cycle = 0; cycle < 30; cycle++) {
            assertEquals("-st s-t tt-", routes(job, "", providers("", "")));
        }
    }
}
