package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import mpi.Info;
import mpi.Intercomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks on h1 and h2, which three links join. Link 0 is the launcher's, and no test breaks it for ssh. */
@Tag(Lab.TAG)
class NetworksTest {
    private static final List<String> HOSTS = List.of("h1", "h2");
    private static final int MESSAGE_BYTES = 8 << 20;

    private static Cluster cluster;

    @BeforeAll
    static void startHosts() {
        Lab.requireProgram("tc");
        cluster = Cluster.start(3, 3);
        onBoth("ip link add docker0 type bridge; ip addr add 172.17.0.1/16 dev docker0;"
                + " ip link add container type veth peer name inside; ip link set container master docker0 up;"
                + " ip link set inside up; ip link set docker0 up");
    }

    @AfterAll
    static void stopHosts() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @AfterEach
    void mendTheNetwork() {
        onBoth("nft flush ruleset; for link in 1 2; do tc qdisc del dev eth$link root 2>/dev/null || true; done");
        cluster.assertClean();
    }

    private static void onBoth(String script) {
        HOSTS.forEach(host -> cluster.exec(host, script));
    }

    /** Applies an nft rule to what arrives at the host. */
    private static void filter(String host, String rule) {
        cluster.exec(
                host,
                "nft 'add table inet f; add chain inet f in { type filter hook input priority 0; }; add rule inet f in "
                        + rule + "'");
    }

    private static Launch mpirun(String... settings) {
        Launch launch = cluster.mpirun("-H", "h1,h2", "--report-transports");
        for (String setting : settings) {
            launch.with("--mca").with(setting.split("="));
        }
        return launch;
    }

    /** Runs the job, and returns the share of its messages' bytes that each link carried from h1. */
    private static double[] shares(Launch launch, int rounds) {
        long[] before = sentBytes();
        launch.java(Transfer.class, Integer.toString(rounds)).run().assertSucceeded();
        long[] after = sentBytes();
        return IntStream.range(0, 3)
                .mapToDouble(link -> (after[link] - before[link]) / ((double) rounds * MESSAGE_BYTES))
                .toArray();
    }

    private static long[] sentBytes() {
        String script = "for link in 0 1 2; do awk -v d=eth$link: '$1 == d { print $10 }' /proc/net/dev; done";
        return cluster.exec("h1", script).lines().mapToLong(Long::parseLong).toArray();
    }

    private static void assertOnly(int link, double[] shares) {
        for (int each = 0; each < shares.length; each++) {
            assertEquals(each == link ? 1 : 0, shares[each], 0.1, Arrays.toString(shares));
        }
    }

    @Test
    void theWayIsFoundWithNoFlagPastASharedBridgeAddressAndFilteredLinks() {
        HOSTS.forEach(host -> filter(host, "iifname { eth0, eth1 } tcp dport != 22 drop"));
        assertOnly(2, shares(mpirun(), 1));
    }

    @Test
    void interfacesAreChosenByNameOrBlockAndThePortRangeIsKept() {
        HOSTS.forEach(host -> filter(host, "tcp flags & (syn | ack) == syn tcp dport != { 22, 41000-41001 } drop"));
        String[] ports = {"btl_tcp_port_min_v4=41000", "btl_tcp_port_range_v4=2"};
        assertOnly(1, shares(mpirun(ports).with("--mca", "btl_tcp_if_include", "eth1"), 1));
        assertOnly(2, shares(mpirun(ports).with("--mca", "btl_tcp_if_exclude", "eth0,10.2.0.0/16,fd00:2::/64"), 1));
    }

    @Test
    void ipv6IsFoundWhereIpv4IsFiltered() {
        Lab.require(Files.exists(Path.of("/proc/net/if_inet6")), "needs IPv6");
        HOSTS.forEach(host -> filter(host, "iifname eth1 meta nfproto ipv4 drop"));
        assertOnly(1, shares(mpirun("btl_tcp_if_include=eth1"), 1));
    }

    @Test
    void anUnreachablePeerIsReportedWithEachAddressAndWhatHappened() {
        filter("h2", "iifname eth1 drop");
        filter("h2", "iifname eth2 meta l4proto tcp reject with tcp reset");
        mpirun("btl_tcp_if_include=10.2.0.0/24,10.3.0.0/24", "btl_tcp_connect_timeout=2")
                .java(Transfer.class, "1")
                .run()
                .assertFailed(
                        1,
                        "rank 0 on h1 and rank 1 on h2",
                        "10.2.0.3 port",
                        "(no answer in 2 s); 10.3.0.3 port",
                        "refused");
    }

    @Test
    void anInterfaceThatNoHostHasIsNamed() {
        mpirun("btl_tcp_if_include=ib7").java(Transfer.class, "1").run().assertFailed(1, "\"ib7\"", "eth1 10.2.0.");
    }

    @Test
    void aLinkThatStaysCutEndsTheJobWhileTheLauncherStillHearsBothHostsButAStoppedRankDoesNot()
            throws InterruptedException {
        Launch launch = mpirun("btl_tcp_if_include=eth1", "btl_tcp_silence_timeout=4", "btl_repair_timeout=3");
        try (Running job = launch.java(Exchange.class).start()) {
            long pid = Long.parseLong(job.awaitLines("pid ", 2).get(0));
            Running.signal(pid, "STOP");
            Thread.sleep(6000);
            assertTrue(job.isAlive(), job.err());
            Running.signal(pid, "CONT");
            filter("h2", "iifname eth1 drop");
            job.finish()
                    .assertFailed(
                            1,
                            "no way to it has come back",
                            "tcp: nothing has come from 10.2.0.",
                            "for 3 s (the setting btl_repair_timeout)");
        }
    }

    /** The rates are far below what a loaded machine can fill, so the shares do not depend on its speed. */
    @Test
    void eachRailCarriesItsShareOfTheRate() {
        cluster.exec("h1", limit(1, 20) + limit(2, 60));
        double[] shares = shares(mpirun("btl_tcp_if_exclude=eth0"), 2);
        assertEquals(0.25, shares[1], 0.12, Arrays.toString(shares));
        assertEquals(0.75, shares[2], 0.12, Arrays.toString(shares));
    }

    static String limit(int link, int megabits) {
        return "tc qdisc replace dev eth" + link + " root tbf rate " + megabits + "mbit burst 128kb latency 100ms;";
    }

    @Test
    void jobsOfOneHostEachConnectAcrossHosts(@TempDir Path home) {
        Function<String, Launch> on =
                host -> cluster.on(host, Launch.mpirun("-n", "2")).env("HOME", home.toString());
        try (Running server = on.apply("h1")
                .java(DynamicProcessesTest.Service.class, "server", "all")
                .start()) {
            on.apply("h2")
                    .java(DynamicProcessesTest.Service.class, "client")
                    .run()
                    .assertSucceeded();
            server.finish().assertSucceeded();
        }
    }

    @Test
    void childrenAreSpawnedOnOtherHosts() {
        Outcome job = cluster.mpirun("-n", "2").java(SpawnsFarAway.class).run();
        assertEquals(List.of("h1", "h1", "h2"), job.assertSucceeded().sortedLines());
    }

    /** Rank 0 sends long messages to rank 1, which checks them, and prints the median rate. */
    public static final class Transfer {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            byte[] expected = new byte[MESSAGE_BYTES];
            Seed.random().nextBytes(expected);
            long[] nanos = new long[Integer.parseInt(arguments[0])];
            for (int round = 0; round < nanos.length; round++) {
                long start = System.nanoTime();
                if (MPI.COMM_WORLD.getRank() == 0) {
                    MPI.COMM_WORLD.send(expected, MESSAGE_BYTES, MPI.BYTE, 1, 0);
                    MPI.COMM_WORLD.recv(null, 0, MPI.BYTE, 1, 0);
                    nanos[round] = System.nanoTime() - start;
                    MPI.COMM_WORLD.recv(null, 0, MPI.BYTE, 1, 0);
                } else {
                    byte[] got = new byte[MESSAGE_BYTES];
                    MPI.COMM_WORLD.recv(got, MESSAGE_BYTES, MPI.BYTE, 0, 0);
                    MPI.COMM_WORLD.send(null, 0, MPI.BYTE, 0, 0);
                    assertTrue(Arrays.equals(expected, got));
                    MPI.COMM_WORLD.send(null, 0, MPI.BYTE, 0, 0);
                }
            }
            if (MPI.COMM_WORLD.getRank() == 0) {
                Arrays.sort(nanos);
                System.out.println(8000L * MESSAGE_BYTES / nanos[nanos.length / 2] + " Mbit/s");
            }
            MPI.Finalize();
        }
    }

    /** Both ranks always have data in flight. */
    public static final class Exchange {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            int other = 1 - MPI.COMM_WORLD.getRank();
            byte[] data = new byte[1 << 20];
            MPI.COMM_WORLD.sendRecvReplace(data, data.length, MPI.BYTE, other, 0, other, 0);
            System.out.println("pid " + ProcessHandle.current().pid());
            while (true) {
                MPI.COMM_WORLD.sendRecvReplace(data, data.length, MPI.BYTE, other, 0, other, 0);
            }
        }
    }

    public static final class SpawnsFarAway {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            Intercomm other = Intercomm.getParent();
            boolean child = !other.isNull();
            if (child) {
                System.out.println(MPI.getProcessorName());
            } else {
                Info where = new Info();
                where.set("host", "h1:2,h2");
                other = MPI.COMM_WORLD.spawn("java", new String[] {SpawnsFarAway.class.getName()}, 3, where, 0, null);
            }
            DynamicProcessesTest.addUp(other, child);
            MPI.Finalize();
        }
    }
}
