package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spawned and connected jobs, as processes of one host. */
class DynamicProcessesTest {
    @Test
    void childrenOfSeveralProgramsJoinTheirParents(@TempDir Path folder) throws IOException {
        Outcome job =
                Launch.ranks(2, Family.class, "parent", folder.toRealPath().toString());
        assertEquals(
                List.of("child 0 of 3, program 0: a 'b' $c", "child 1 of 3, program 1: ", "child 2 of 3, program 1: "),
                job.assertSucceeded().sortedLines());
        assertEquals("", job.err());
    }

    @Test
    void aPlainJavaProcessSpawnsAndLearnsOfChildrenThatCannotStart() {
        Launch.command()
                .withBraidJar()
                .java(Failing.class, "start")
                .run()
                .assertSucceeded()
                .assertErrHas("no-such-program");
    }

    @Test
    @Tag(Lab.SLOW)
    void aChildSpawnsInTurnAndNobodyDisconnects() {
        Outcome job = Launch.ranks(1, Generations.class, "2");
        assertEquals("3 generations\n", job.assertSucceeded().out());
    }

    @Test
    @Tag(Lab.SLOW)
    void aChildThatThrowsEndsItsParents() {
        Launch.ranks(2, Failing.class, "child").assertEnded(1).assertErrHas("on purpose", "another job");
    }

    @Test
    @Tag(Lab.SLOW)
    void aParentThatAbortsEndsItsChildren() {
        Launch.ranks(2, Failing.class, "parent").assertEnded(7);
    }

    @Test
    @Tag(Lab.SLOW)
    void jobsStartedApartFindEachOtherByNameEvenAfterAPublisherWasKilled(@TempDir Path home) {
        Supplier<Launch> launch = () -> Launch.mpirun("-n", "2").env("HOME", home.toString());
        try (Running killed = launch.get().java(Service.class, "server").start()) {
            Running.signal(Long.parseLong(killed.awaitLines("published by ", 1).get(0)), "KILL");
            killed.finish().assertEnded(137);
        }
        try (Running server = launch.get().java(Service.class, "server").start()) {
            launch.get().java(Service.class, "client").run().assertSucceeded();
            server.finish().assertSucceeded();
        }
        assertArrayEquals(new String[0], home.resolve(".braid/names").toFile().list());
    }

    /** Both groups check a sum over all their ranks. */
    static void addUp(Intercomm inter, boolean high) throws MPIException {
        try (Intracomm all = inter.merge(high)) {
            long[] values = new long[50_000];
            Arrays.fill(values, all.getRank());
            all.allReduce(values, values.length, MPI.LONG, MPI.SUM);
            int size = inter.getSize() + inter.getRemoteSize();
            assertArrayEquals(
                    new long[] {size * (size - 1L) / 2},
                    Arrays.stream(values).distinct().toArray());
        }
    }

    public static final class Family {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            Intercomm parents = Intercomm.getParent();
            if (parents.isNull()) {
                spawn(arguments[1]);
            } else {
                assertSame(parents, Intercomm.getParent());
                int program = (Integer) MPI.COMM_WORLD.getAttr(MPI.APPNUM);
                assertEquals(program == 1, System.getProperty("user.dir").equals(System.getenv("FOLDER")));
                String who = MPI.COMM_WORLD.getRank() + " of " + MPI.COMM_WORLD.getSize();
                addUp(parents, true);
                parents.disconnect();
                assertTrue(Intercomm.getParent().isNull());
                MPI.Finalize();
                System.out.println("child " + who + ", program " + program + ": " + arguments[0]);
                return;
            }
            MPI.Finalize();
        }

        private static void spawn(String folder) throws MPIException {
            Info elsewhere = new Info();
            elsewhere.set("wdir", folder);
            elsewhere.set("env", "FOLDER=" + folder);
            String main = Family.class.getName();
            int[] codes = {-1, -1, -1};
            Intercomm children = MPI.COMM_WORLD.spawnMultiple(
                    new String[] {"java", "java"},
                    new String[][] {{main, "a 'b' $c"}, {main, ""}},
                    new int[] {1, 2},
                    new Info[] {MPI.INFO_NULL, elsewhere},
                    1,
                    codes);
            assertArrayEquals(new int[3], codes);
            addUp(children, false);
            children.disconnect();
        }
    }

    public static final class Generations {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            int left = Integer.parseInt(arguments[0]);
            int[] count = {0};
            if (left > 0) {
                String[] argv = {Generations.class.getName(), Integer.toString(left - 1)};
                MPI.COMM_SELF.spawn("java", argv, 1, MPI.INFO_NULL, 0, null).recv(count, 1, MPI.INT, 0, 0);
            }
            count[0]++;
            if (Intercomm.getParent().isNull()) {
                System.out.println(count[0] + " generations");
            } else {
                Intercomm.getParent().send(count, 1, MPI.INT, 0, 0);
            }
            MPI.Finalize();
        }
    }

    public static final class Failing {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            String who = arguments[0];
            String[] argv = {Failing.class.getName(), who};
            Intercomm other = Intercomm.getParent();
            if (who.equals("start")) {
                MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
                int[] codes = new int[1];
                MPIException error = assertThrows(
                        MPIException.class, () -> MPI.COMM_WORLD.spawn("no-such-program", null, 1, null, 0, codes));
                assertTrue(error.getMessage().contains("status 127"), error.getMessage());
                assertEquals(MPI.ERR_SPAWN, codes[0]);
                MPI.COMM_WORLD
                        .spawn("java", new String[] {argv[0], "leave"}, 1, null, 0, codes)
                        .disconnect();
            } else if (who.equals("leave")) {
                other.disconnect();
            } else {
                boolean parent = other.isNull();
                other = parent ? MPI.COMM_WORLD.spawn("java", argv, 2, MPI.INFO_NULL, 0, null) : other;
                if (other.getRank() == 1 && parent && who.equals("parent")) {
                    MPI.COMM_WORLD.abort(7);
                } else if (other.getRank() == 1 && !parent && who.equals("child")) {
                    throw new IllegalStateException("on purpose");
                }
                other.recv(new int[1], 1, MPI.INT, 1, 0);
            }
            MPI.Finalize();
        }
    }

    /** The server publishes a name, and the client waits for it. */
    public static final class Service {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            boolean server = arguments[0].equals("server");
            Info info = new Info();
            info.set("timeout", "50");
            info.set("scope", arguments.length > 1 ? arguments[1] : "host");
            String port = null;
            if (MPI.COMM_WORLD.getRank() == 0 && server) {
                port = Intracomm.openPort(info);
                Intracomm.publishName("sums", port);
                System.out.println("published by " + ProcessHandle.current().pid());
            } else if (MPI.COMM_WORLD.getRank() == 0) {
                port = Intracomm.lookupName("sums", info);
            }
            Intercomm other = server ? MPI.COMM_WORLD.accept(port, 0) : MPI.COMM_WORLD.connect(port, 0);
            addUp(other, server);
            other.disconnect();
            MPI.Finalize();
        }
    }
}
