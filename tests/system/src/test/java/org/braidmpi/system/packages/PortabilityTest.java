package org.braidmpi.system.packages;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.btl.openib.verbs.NativeVerbs;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs on hosts that lack what Linux usually has. Each such host is a set of namespaces that the test makes. */
@Tag(Lab.TAG)
class PortabilityTest {
    private static final String HELLO =
            Lab.checkout().resolve("examples/Hello.java").toString();

    /** Every pair exchanges a message that is too long to be eager, and then rank 0 prints its arguments. */
    static final class Exchange {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            int size = MPI.COMM_WORLD.getSize();
            int rank = MPI.COMM_WORLD.getRank();
            int count = 20_000;
            int[] received = new int[size * count];
            int[] sent = new int[size * count];
            Arrays.fill(sent, rank);
            MPI.COMM_WORLD.allToAll(sent, count, MPI.INT, received, count, MPI.INT);
            for (int i = 0; i < received.length; i++) {
                assertEquals(i / count, received[i]);
            }
            if (rank == 0) {
                System.out.println("exchanged " + String.join(" ", arguments));
            }
            MPI.Finalize();
        }
    }

    static final class LoadVerbs {
        public static void main(String[] arguments) throws Unavailable {
            System.out.println(NativeVerbs.load().getClass().getSimpleName());
        }
    }

    static void requireLibibverbs() {
        String libraries = Launch.command("sh", "-c", "/sbin/ldconfig -p").run().out();
        Lab.require(libraries.contains("libibverbs.so.1"), "needs libibverbs");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mount -t tmpfs dev /dev; mknod -m 666 /dev/null c 1 3; mknod /dev/urandom c 1 9",
                "mount -t tmpfs -o ro shm /dev/shm"
            })
    void withoutAUsableDevShmMemoryIsStillShared(String preparation) {
        assertExchanged(onHost(preparation, exchange("sm")).env("OMPI_MCA_btl_sm_backing_directory", null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void withoutProcOrSysAndWithANameThatDoesNotResolve(String btl) {
        String preparation = "hostname nowhere.invalid; mount -t tmpfs none /sys; mount -t tmpfs none /proc";
        // Without /proc the loader cannot find the libraries beside java.
        assertExchanged(
                onHost(preparation, exchange(btl)).env("LD_LIBRARY_PATH", System.getProperty("java.home") + "/lib"));
    }

    @Test
    void withoutProcAFailureStillEndsTheOtherRanks() {
        Launch job = Launch.mpirun("-n", "1", "sleep", "100", ":", "-n", "1", "sh", "-c", "exit 7");
        onHost("mount -t tmpfs none /proc", job)
                .env("LD_LIBRARY_PATH", System.getProperty("java.home") + "/lib")
                .run()
                .assertFailed(7, "rank 1");
    }

    @Test
    void withANameThatDoesNotResolve() {
        assertExchanged(onHost("hostname nowhere.invalid", exchange("tcp")));
    }

    @Test
    void withNoexecTemporaryFolders() {
        String preparation = "for folder in \"$TMPDIR\" /dev/shm; do mount -t tmpfs -o noexec none \"$folder\"; done";
        ArchiveTest.assertHelloRan(onHost(preparation, Launch.mpirun("-n", "4", "--mca", "btl", "sm", HELLO))
                .env("OMPI_MCA_btl_sm_backing_directory", null)
                .run());
    }

    @Test
    void verbsLoadWithANoexecTemporaryFolder(@TempDir Path noexec) {
        requireLibibverbs();
        Launch load = Launch.command()
                .withBraidJar()
                .javaOptions("-Djava.io.tmpdir=" + noexec, "--enable-native-access=ALL-UNNAMED")
                .java(LoadVerbs.class);
        Outcome loaded =
                onHost("mount -t tmpfs -o noexec none '" + noexec + "'", load).run();
        assertEquals("NativeVerbs\n", loaded.assertSucceeded().out());
    }

    @Test
    void inTheCLocaleArgumentsAndPathsNeedNotBeAscii() {
        // The shell makes the bytes, as this JVM's own locale may not be able to.
        String script = "word=$(printf 'I\\304\\260\\304\\261'); mkdir \"$word\";"
                + " cp \"$1\" \"$word\"; \"$0\" -n 4 \"$word/Hello.java\";"
                + " \"$0\" -n 1 echo \"$word\"; rm -r \"$word\"";
        Outcome job = Launch.command("sh", "-ec", script, Launch.bin("mpirun"), HELLO)
                .env("LC_ALL", "C")
                .run();
        ArchiveTest.assertHelloRan(job);
        assertTrue(job.out().endsWith("I\u0130\u0131\n"), job::toString);
    }

    @Test
    void inATurkishLocaleCapitalsAndNumbersAreReadAsAnywhere() {
        Outcome job = Launch.mpirun(
                        "-n",
                        "2",
                        "--mca",
                        "mpi_check",
                        "DISABLED",
                        "--map-by",
                        "SLOT:OVERSUBSCRIBE",
                        "--timestamp-output")
                .java(Exchange.class, "TITLE")
                .env("JAVA_TOOL_OPTIONS", "-Duser.language=tr -Duser.country=TR")
                .run()
                .assertSucceeded();
        assertTrue(job.out().endsWith("exchanged TITLE\n"), job::toString);
        assertEquals(List.of(), job.messages());
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void fourRanksRunWith64Descriptors(String btl) {
        assertExchanged(exchange(btl).under(withDescriptors(64)));
    }

    @Test
    void aJobThatRunsOutOfDescriptorsNamesTheLimit() {
        Outcome job = Launch.mpirun("-n", "40", "sleep", "50")
                .under(withDescriptors(64))
                .run();
        assertNotEquals(0, job.status(), job::toString);
        job.assertFailed(job.status(), "ulimit -n");
    }

    @Test
    void onJava25NothingWarns(@TempDir Path cache) {
        String home = Lab.requireNewerJdk().toString();
        // The first job makes the class archives, and the second uses them.
        for (String btl : List.of("sm", "tcp")) {
            Outcome job = Launch.mpirun("-n", "4", "--mca", "btl", btl, HELLO)
                    .env("JAVA_HOME", home)
                    .env("XDG_CACHE_HOME", cache.toString())
                    .run();
            ArchiveTest.assertHelloRan(job);
            assertEquals("", job.err());
            assertEquals(5, job.sortedLines().size(), job::toString);
        }
    }

    @Test
    void onJava25VerbsLoadWithoutWarning() {
        String java = Lab.requireNewerJdk().resolve("bin/java").toString();
        requireLibibverbs();
        String classPath = Launch.braidJar() + ":" + Launch.locationOf(LoadVerbs.class);
        Outcome loaded = Launch.command(
                        java, "--enable-native-access=ALL-UNNAMED", "-cp", classPath, LoadVerbs.class.getName())
                .run()
                .assertSucceeded();
        assertEquals("", loaded.err());
    }

    private static Launch exchange(String btl) {
        return Launch.mpirun("-n", "4", "--mca", "btl", btl).java(Exchange.class);
    }

    private static void assertExchanged(Launch launch) {
        Outcome job = launch.run().assertSucceeded();
        assertEquals("exchanged \n", job.out());
        assertEquals("", job.err());
    }

    private static List<String> withDescriptors(int limit) {
        return List.of("sh", "-ec", "ulimit -n " + limit + "; exec \"$@\"", "sh");
    }

    /** The host has only loopback, so a name look-up reaches no server. */
    private static Launch onHost(String preparation, Launch launch) {
        Lab.requireRoot();
        Lab.requireProgram("unshare");
        Lab.requireProgram("ip");
        String script = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; " + preparation + "; exec \"$@\"";
        return launch.under(List.of("unshare", "--mount", "--uts", "--net", "sh", "-ec", script, "sh"));
    }
}
