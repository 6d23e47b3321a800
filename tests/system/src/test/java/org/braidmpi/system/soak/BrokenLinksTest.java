package org.braidmpi.system.soak;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Random;
import java.util.stream.LongStream;
import mpi.MPI;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The soak's checked traffic between h1 and h2, which two networks join, while the test breaks those networks. */
@Tag(Lab.TAG)
@Timeout(200)
class BrokenLinksTest {
    private static final String BROKE = "braid: the link between rank 0 on h1 and rank 1 on h2 broke on tcp";

    private Cluster cluster;

    @BeforeEach
    void startHosts() {
        cluster = Cluster.start(3, 2);
    }

    @AfterEach
    void stopHosts() {
        if (cluster != null) {
            cluster.close();
        }
    }

    private Running traffic(int seconds, String... options) {
        String scenario = LongStream.iterate(Seed.VALUE, seed -> seed + 1)
                .mapToObj(seed -> new Scenario(Network.SM, Scenario.Purpose.RUN, seed))
                .filter(drawn -> drawn.largestShift == 20 && !drawn.garbage)
                .findFirst()
                .orElseThrow()
                .name();
        Running job = cluster.mpirun("-H", "h1,h2", "--report-transports")
                .with(options)
                .java(SoakProgram.class, scenario, Integer.toString(1000 * seconds), "1")
                .limit(Duration.ofSeconds(150))
                .start();
        job.awaitLines(SoakProgram.READY, 2);
        return job;
    }

    /** A further rail connects only for a long message. */
    private void cutOnceInUse(int link) {
        String sockets = "ss -Htn state established 'dst " + Cluster.address("h1", link) + " and sport != 22'";
        Cluster.await(() -> !cluster.exec("h2", sockets).isEmpty(), () -> "network " + link + " is not in use");
        cluster.cut("h2", link);
    }

    private Outcome finish(Running job) {
        Outcome outcome = job.finish().assertSucceeded();
        assertTrue(outcome.out().contains(SoakProgram.DONE), outcome::toString);
        cluster.assertClean();
        return outcome;
    }

    @Test
    void everyConnectionIsResetAgainAndAgainThatOfSshToo() throws InterruptedException {
        Random random = Seed.random();
        try (Running job = traffic(10)) {
            Thread.sleep(1500);
            cluster.reset("h1", "sport = 22");
            Thread.sleep(500);
            for (int reset = 0; reset < 30; reset++) {
                cluster.reset(random.nextBoolean() ? "h1" : "h2", "sport != 22");
                Thread.sleep(random.nextInt(300));
            }
            finish(job).assertErrHas(BROKE, "carries it now", "; repaired ");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void oneOfTwoNetworksIsCutForGood(int link) throws InterruptedException {
        // Network 0 is ssh's too.
        try (Running job = traffic(12, "--mca", "btl_tcp_silence_timeout", "4")) {
            Thread.sleep(1500);
            cutOnceInUse(link);
            Outcome outcome = job.finish().assertSucceeded();
            outcome.assertErrHas(BROKE, "nothing has come from 10." + (link + 1), "tcp on 1 of 2 rails carries it now");
        }
    }

    @Test
    void aPairMovesBackToANetworkThatRecovers() {
        try (Running job = traffic(20, "--mca", "btl_tcp_silence_timeout", "4")) {
            cutOnceInUse(1);
            Cluster.await(() -> job.err().contains(BROKE), job::err);
            cluster.reconnect("h2");
            finish(job)
                    .assertErrHas("has moved back; tcp on 2 rails carries it now", "rank 1 on h2 uses tcp on 2 rails");
        }
    }

    @Test
    void theOnlyNetworkIsCutForTwentySeconds() throws InterruptedException {
        try (Running job = traffic(4, "--mca", "btl_tcp_if_include", "eth0")) {
            Thread.sleep(1500);
            cluster.cutOff("h2");
            Thread.sleep(20_000);
            cluster.reconnect("h2");
            finish(job).assertErrHas(BROKE);
        }
    }

    @Test
    void aFirstConnectionOutlastsHostsThatHaveNoRoute() throws InterruptedException {
        cluster.exec("h1", "ip route add unreachable 10.2.0.3");
        cluster.exec("h2", "ip route add unreachable 10.2.0.2");
        try (Running job = traffic(1, "--mca", "btl_tcp_if_include", "10.2.0.0/24")) {
            Thread.sleep(2000);
            cluster.exec("h1", "ip route del unreachable 10.2.0.3");
            cluster.exec("h2", "ip route del unreachable 10.2.0.2");
            assertFalse(finish(job).err().contains("broke"));
        }
    }

    @Test
    void whatASenderHasFinishedSendingArrivesWhileItComputes() throws Exception {
        try (Running job = cluster.mpirun("-H", "h1,h2")
                .java(SendsAndComputes.class)
                .stdin(null)
                .start()) {
            job.awaitLines("connected", 1);
            // The message is lost on its way, and then its connection is.
            cluster.exec(
                    "h2",
                    "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; };"
                            + " add rule inet cut in tcp dport != 22 drop'");
            job.input().write('s');
            job.input().flush();
            job.awaitLines("sent", 1);
            cluster.reset("h1", "sport != 22");
            cluster.reconnect("h2");
            job.awaitLines("received", 1);
            job.input().close();
            job.finish().assertSucceeded().assertErrHas(BROKE);
        }
    }

    /** Rank 0 makes no call from its send until its input ends. */
    static final class SendsAndComputes {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            byte[] expected = new byte[10_000];
            Seed.random().nextBytes(expected);
            MPI.COMM_WORLD.barrier();
            if (MPI.COMM_WORLD.getRank() == 0) {
                MPI.COMM_WORLD.recv(null, 0, MPI.BYTE, 1, 0);
                System.out.println("connected");
                assertEquals('s', System.in.read());
                MPI.COMM_WORLD.send(expected, expected.length, MPI.BYTE, 1, 0);
                System.out.println("sent");
                assertEquals(-1, System.in.read());
            } else {
                MPI.COMM_WORLD.send(null, 0, MPI.BYTE, 0, 0);
                byte[] got = new byte[expected.length];
                MPI.COMM_WORLD.recv(got, got.length, MPI.BYTE, 0, 0);
                assertArrayEquals(expected, got);
                System.out.println("received");
            }
            MPI.Finalize();
        }
    }
}
