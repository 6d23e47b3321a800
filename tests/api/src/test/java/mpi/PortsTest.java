package mpi;

import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.braidmpi.base.settings.Settings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that were started apart, each of them threads of this JVM, meet at ports on loopback. */
class PortsTest {
    @TempDir
    Path names;

    private final CompletableFuture<String> port = new CompletableFuture<>();
    private final List<FutureTask<Void>> jobs = new ArrayList<>();

    private FutureTask<Void> start(int size, Ranks.Body body) {
        Settings settings =
                Settings.DEFAULTS.with("dpm_name_directory", names).with("btl_tcp_if_include", "127.0.0.0/8");
        FutureTask<Void> job = new FutureTask<>(() -> Ranks.run(size, settings, body), null);
        Thread thread = new Thread(job);
        thread.setDaemon(true);
        thread.start();
        jobs.add(job);
        return job;
    }

    @AfterEach
    void allJobsSucceed() throws Exception {
        while (!jobs.isEmpty()) {
            for (FutureTask<Void> job : List.copyOf(jobs)) {
                if (job.isDone()) {
                    job.get();
                    jobs.remove(job);
                }
            }
            Thread.sleep(2);
        }
    }

    private String assertAborts(FutureTask<Void> job) {
        jobs.remove(job);
        return assertThrows(ExecutionException.class, job::get).getCause().getMessage();
    }

    private Intercomm serve(Intracomm world, int root) throws Exception {
        if (world.getRank() == root && !port.isDone()) {
            port.complete(Intracomm.openPort());
        }
        return world.accept(world.getRank() == root ? port.get() : null, root);
    }

    @Test
    void aServerForgetsTheClientsThatHaveGone() {
        start(1, world -> {
            for (int client = 0; client < 12; client++) {
                Intercomm inter = serve(world, 0);
                talk(inter, false);
                inter.disconnect();
            }
            assertTrue(world.resolve("test").rank().peers().knownOfOtherJobs() <= 5);
        });
        for (int client = 0; client < 12; client++) {
            FutureTask<Void> job = start(1, world -> {
                Intercomm inter = world.connect(port.get(), 0);
                talk(inter, true);
                inter.disconnect();
            });
            assertDoesNotThrow(() -> job.get());
        }
    }

    private static Info timeout(String seconds) throws MPIException {
        Info info = new Info();
        info.set("timeout", seconds);
        return info;
    }

    /** Every rank trades a long message with every rank of the other group, and then both groups work as one. */
    private static void talk(Intercomm inter, boolean high) throws MPIException {
        List<Request> requests = new ArrayList<>();
        int[] out = new int[100_000];
        Arrays.fill(out, inter.getRank());
        int[][] in = new int[inter.getRemoteSize()][out.length];
        for (int other = 0; other < in.length; other++) {
            requests.add(inter.iRecv(in[other], out.length, MPI.INT, other, 0));
            requests.add(inter.iSend(out, out.length, MPI.INT, other, 0));
        }
        Request.waitAll(requests.toArray(Request[]::new));
        for (int other = 0; other < in.length; other++) {
            assertArrayEquals(
                    new int[] {other}, Arrays.stream(in[other]).distinct().toArray());
        }
        try (Intracomm all = inter.merge(high)) {
            assertEquals(inter.getRank() + (high ? inter.getRemoteSize() : 0), all.getRank());
            for (int round = 0; round < 20; round++) {
                int[] sum = {all.getRank()};
                all.allReduce(sum, 1, MPI.INT, MPI.SUM);
                assertEquals(all.getSize() * (all.getSize() - 1) / 2, sum[0]);
            }
            try (Intracomm near = all.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL)) {
                assertEquals(inter.getSize(), near.getSize());
            }
        }
    }

    @Test
    void twoJobsTalkMergeAndDisconnect() {
        start(3, world -> {
            Intercomm client = serve(world, 2);
            assertEquals(2, client.getRemoteSize());
            talk(client, false);
            client.disconnect();
            assertTrue(client.isNull());
        });
        start(2, world -> {
            Intercomm server = world.connect(world.getRank() == 1 ? port.get() + "\n" : null, 1);
            talk(server, true);
            server.disconnect();
        });
    }

    @Test
    void twoPartsOfOneJobConnect() {
        start(4, world -> {
            boolean high = world.getRank() >= 2;
            Intracomm half = world.split(high ? 1 : 0, 0);
            Intercomm inter = high ? half.connect(port.get(), 0) : serve(half, 0);
            assertEquals(
                    MPI.IDENT,
                    Group.compare(
                            inter.getRemoteGroup(), world.getGroup().incl(high ? new int[] {0, 1} : new int[] {2, 3})));
            inter.disconnect();
        });
    }

    @Test
    void clientsOfOneServerCanBeJoinedThoughTheyNeverMet() {
        start(1, world -> {
            Intracomm withFirst = serve(world, 0).merge(false);
            Intracomm withSecond = serve(world, 0).merge(false);
            withFirst.bcast(new int[] {1}, 1, MPI.INT, 0);
            withSecond.bcast(new int[] {2}, 1, MPI.INT, 0);
            withSecond.createIntercomm(withFirst, 0, 1, 5).merge(false).barrier();
        });
        for (int client = 0; client < 2; client++) {
            start(2, world -> {
                Intracomm withServer = world.connect(port.get(), 0).merge(true);
                int[] turn = new int[1];
                withServer.bcast(turn, 1, MPI.INT, 0);
                Intercomm joined = withServer.createIntercomm(turn[0] == 1 ? withServer : world, 0, 0, 5);
                assertEquals(turn[0] == 1 ? 2 : 3, joined.getRemoteSize());
                joined.merge(turn[0] == 2).barrier();
            });
        }
    }

    @Test
    void aJobThatFinalizesWithoutDisconnectingLosesNoMessage() {
        int messages = 400;
        CountDownLatch sending = new CountDownLatch(1);
        start(1, world -> {
            Intercomm client = serve(world, 0);
            sending.await();
            Thread.sleep(100);
            int[] got = new int[2000];
            for (int i = 0; i < messages; i++) {
                client.recv(got, got.length, MPI.INT, 0, 0);
                assertEquals(i, got[got.length - 1]);
            }
        });
        start(1, world -> {
            Intercomm server = world.connect(port.get(), 0);
            sending.countDown();
            int[] data = new int[2000];
            for (int i = 0; i < messages; i++) {
                data[data.length - 1] = i;
                server.send(data, data.length, MPI.INT, 0, 0);
            }
        });
    }

    @Test
    void aJobFinalizesAfterOneThatOnlyReceivedHasGone() {
        FutureTask<Void> client = start(1, world -> {
            int[] got = new int[1];
            world.connect(port.get(), 0).recv(got, 1, MPI.INT, 0, 0);
            assertEquals(7, got[0]);
        });
        start(1, world -> {
            serve(world, 0).send(new int[] {7}, 1, MPI.INT, 0, 0);
            client.get();
        });
    }

    @Test
    void aConnectedJobThatAbortsEndsTheOtherThoughNoMessageHasPassed() {
        FutureTask<Void> server = start(2, world -> serve(world, 0).recv(new int[1], 1, MPI.INT, 0, 0));
        assertAborts(start(1, world -> world.connect(port.get(), 0).abort(3)));
        assertTrue(assertAborts(server).contains("lost the connected job of rank 0 of another job"));
    }

    @Test
    void aNonblockingDupDoesNotKeepJobsConnected() {
        start(1, world -> {
            dupAndDisconnect(serve(world, 0));
            serve(world, 0).disconnect();
        });
        assertAborts(start(1, world -> {
            dupAndDisconnect(world.connect(port.get(), 0));
            world.abort(3);
        }));
        start(1, world -> world.connect(port.get(), 0).disconnect());
    }

    private static void dupAndDisconnect(Intercomm inter) throws MPIException {
        Intercomm copy = inter.iDup();
        copy.getRequest().waitFor();
        copy.disconnect();
        inter.disconnect();
    }

    /** The server has many ranks, so that some are still in their disconnect when the client fails. */
    @RepeatedTest(4)
    void aDisconnectedJobMayFailAndTheServerTakesTheNext() {
        start(8, world -> {
            for (int client = 0; client < 3; client++) {
                Intercomm inter = serve(world, 0);
                talk(inter, false);
                inter.disconnect();
            }
        });
        CountDownLatch gone = new CountDownLatch(2);
        assertAborts(start(2, world -> {
            Intercomm inter = world.connect(port.get(), 0);
            talk(inter, true);
            inter.disconnect();
            gone.countDown();
            gone.await();
            world.abort(3);
        }));
        start(1, world -> {
            for (int visit = 0; visit < 2; visit++) {
                Intercomm inter = world.connect(port.get(), 0);
                talk(inter, true);
                inter.disconnect();
            }
        });
    }

    @Test
    void aFailureAtTheRootIsRaisedAtEveryRank() {
        start(3, world -> {
            if (world.getRank() == 0) {
                port.complete(Intracomm.openPort());
            }
            String name = port.get();
            assertError(MPI.ERR_ROOT, "root is 3", () -> world.accept(name, 3));
            assertError(MPI.ERR_PORT, "not one that rank 1", () -> world.accept(name, 1));
            assertError(MPI.ERR_ARG, "port is null", () -> world.connect(null, 0));
            assertError(MPI.ERR_PORT, "starts with", () -> world.connect("node7:4000", 0));
            assertError(MPI.ERR_PORT, "cut short", () -> world.connect(name.substring(0, name.length() - 4), 0));
            String otherSecret = name.substring(0, 30) + (name.charAt(30) == 'A' ? 'B' : 'A') + name.substring(31);
            assertError(MPI.ERR_PORT, "another secret", () -> world.connect(otherSecret, 0));
            assertError(MPI.ERR_INFO_VALUE, "\"soon\"", () -> world.accept(name, timeout("soon"), 0));
            assertError(MPI.ERR_PORT, "timeout of 0.05 s", () -> world.accept(name, timeout("0.05"), 0));
            assertError(MPI.ERR_PORT, "timeout of 0.05 s", () -> world.connect(name, timeout("0.05"), 1));
            if (world.getRank() == 0) {
                Intracomm.closePort(name);
            }
            assertError(MPI.ERR_PORT, "nobody accepts", () -> world.connect(name, 2));
            assertError(MPI.ERR_PORT, "has open", () -> Intracomm.closePort(name));
            assertError(MPI.ERR_COMM, "predefined", world::disconnect);
            assertTrue(Intercomm.getParent().isNull());
        });
    }

    @Test
    void badArgumentsOfSpawnAreNamedAtEveryRank() {
        start(2, world -> {
            String[] java = {"java"};
            int[] codes = new int[2];
            assertError(MPI.ERR_ARG, "command is null", () -> world.spawn(null, null, 2, MPI.INFO_NULL, 0, codes));
            assertArrayEquals(new int[] {MPI.ERR_SPAWN, MPI.ERR_SPAWN}, codes);
            assertError(MPI.ERR_ARG, "maxprocs is 0", () -> world.spawn("java", null, 0, null, 1, null));
            assertError(MPI.ERR_ARG, "argv has \":\"", () -> world.spawn("java", new String[] {":"}, 1, null, 0, null));
            assertError(
                    MPI.ERR_ARG, "maxprocs has 0", () -> world.spawnMultiple(java, null, new int[0], null, 0, null));
        });
    }

    @Test
    void namesAreSharedBetweenJobsUntilTheyAreWithdrawn() throws Exception {
        String service = "../ocean model/\u00e9";
        CountDownLatch found = new CountDownLatch(1);
        start(1, world -> {
            assertEquals("one", Intracomm.lookupName(service, timeout("60")));
            assertError(MPI.ERR_SERVICE, "published already", () -> Intracomm.publishName(service, "two"));
            found.countDown();
        });
        start(1, world -> {
                    assertError(MPI.ERR_NAME, "is not published", () -> Intracomm.lookupName(service));
                    Intracomm.publishName(service, MPI.INFO_NULL, "one");
                    found.await();
                    assertError(MPI.ERR_SERVICE, "with that port", () -> Intracomm.unpublishName(service, "two"));
                    Intracomm.unpublishName(service, MPI.INFO_NULL, "one");
                    Intracomm.publishName(service, "three");
                })
                .get();
        assertArrayEquals(new String[0], names.toFile().list());
    }
}
