package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.system.harness.Cluster;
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

/** mpirun across hosts, over a real sshd. */
@Tag(Lab.TAG)
class SshTest {
    private static Cluster cluster;

    @BeforeAll
    static void startHosts() {
        cluster = Cluster.start(4);
        // h3 shares no disk.
        cluster.hide("h3", Lab.checkout());
    }

    @AfterAll
    static void stopHosts() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @AfterEach
    void nothingIsLeft() {
        cluster.assertClean();
    }

    @Test
    void ranksUseSharedMemoryWithinAHostAndTcpBetweenHosts(@TempDir Path folder) throws IOException {
        Path hosts = Files.writeString(
                folder.resolve("hosts"), "\ufeffh0 slots = 2\r\nH1 slots=1 # small\r\nroot@h2 slots=1\r\n");
        Outcome job = cluster.mpirun("--hostfile", hosts.toString(), "--report-transports")
                .java(ClusterProgram.class)
                .run();
        assertEquals(
                ClusterProgram.expected("h0", "h0", "h1", "h2"),
                job.assertSucceeded().sortedLines());
        job.assertErrHas(ClusterProgram.TRANSPORTS_OF_RANK_1);
    }

    @Test
    void argumentsVariablesFoldersAndInputArriveExactly(@TempDir Path parent) throws IOException {
        String odd = "a 'b' \"c\" $HOME `id` \\ ; * !\n\tend";
        Path folder = Files.createDirectory(parent.resolve("it's a $folder"));
        byte[] input = new byte[2 << 20];
        Seed.random().nextBytes(input);
        Outcome job = cluster.mpirun("-H", "h1", "-x", "ODD=" + odd, "-x", "PASSED", "-wdir", folder.toString())
                .with(
                        "sh",
                        "-c",
                        "printf '%s|' \"$ODD\" \"$PASSED\" \"$KEPT\" \"$(pwd)\" \"$@\" >&2; cat",
                        "sh",
                        odd,
                        "")
                .env("PASSED", "yes")
                .env("KEPT", "here")
                .stdin(input)
                .run();
        assertEquals(
                odd + "|yes||" + folder + "|" + odd + "||",
                job.assertSucceeded().err());
        assertArrayEquals(input, job.outBytes());
    }

    @Test
    void aHostWithoutTheDiskIsToldHowAndThenGetsBraidTheClassPathAndFiles(@TempDir Path folder) throws IOException {
        cluster.mpirun("-H", "h3", "true").run().assertFailed(1, "host h3", "--preload-binary");

        Outcome job = cluster.mpirun("-H", "h1,h3", "--preload-binary")
                .java(ClusterProgram.class)
                .run();
        assertEquals(ClusterProgram.expected("h1", "h3"), job.assertSucceeded().sortedLines());

        Files.writeString(folder.resolve("input.txt"), "data\n");
        Files.writeString(folder.resolve("Show.java"), """
            class Show {
                public static void main(String[] arguments) throws Exception {
                    System.out.print(java.nio.file.Files.readString(java.nio.file.Path.of("input.txt")));
                }
            }
            """);
        cluster.hide("h3", folder);
        job = cluster.mpirun("-H", "h0,h3", "-s", "--preload-files", "input.txt", "Show.java")
                .in(folder)
                .run();
        assertEquals("data\ndata\n", job.assertSucceeded().out());
        assertEquals("", cluster.exec("h3", "ls -A " + folder));
        assertTrue(Files.exists(folder.resolve("input.txt")));
    }

    @Test
    void whatALoginScriptPrintsDoesNoHarm(@TempDir Path folder) throws IOException {
        Path shell = Files.writeString(folder.resolve("login"), "printf 'Welcome\\nno newline'; exec ssh \"$@\"\n");
        Outcome job = cluster.mpirun("-H", "h1", "--mca", "plm_rsh_agent", "missing : sh " + shell, "hostname")
                .run();
        assertEquals("h1\n", job.assertSucceeded().out());
    }

    @Test
    void aHostThatCannotBeReachedIsNamedWithTheReason() {
        cluster.mpirun("-H", "h1,nowhere", "sleep", "1000").run().assertFailed(1, "host nowhere", "Could not resolve");
    }

    @Test
    void aRankThatIsKilledOnAnotherHostIsTheCause() {
        try (Running job = waitingJob(0)) {
            Running.signal(JobFailureTest.pidOfRank(job, 1), "KILL");
            job.finish().assertFailed(137, "rank 1 on h1", "SIGKILL");
        }
    }

    @Test
    void aKilledAgentEndsTheJobAndIsNamed() {
        try (Running job = waitingJob(0)) {
            ProcessHandle.of(JobFailureTest.pidOfRank(job, 1))
                    .orElseThrow()
                    .parent()
                    .orElseThrow()
                    .destroyForcibly();
            job.finish().assertFailed(1, "lost the host h1");
        }
    }

    @Test
    void aKilledLauncherEndsTheRanksOfEveryHost() {
        try (Running job = waitingJob(0)) {
            Running.signal(job.pid(), "KILL");
            job.finish().assertEnded(137);
        }
    }

    @Test
    void aCutNetworkEndsTheJobOnBothSides() {
        try (Running job = waitingJob(5)) {
            cluster.cutOff("h1");
            try {
                job.finish().assertFailed(1, "lost the host h1", "not answered for 5 s");
                cluster.assertClean();
            } finally {
                cluster.reconnect("h1");
            }
        }
    }

    @Test
    void aDeadHostEndsTheJob() {
        try (Running job = waitingJob(5)) {
            cluster.cutOff("h1");
            try {
                cluster.processes("h1").forEach(ProcessHandle::destroyForcibly);
                cluster.exec("h1", "rm -rf /dev/shm/* " + cluster.folder() + "/h1-tmp/*");
                job.finish().assertFailed(1, "lost the host h1");
            } finally {
                cluster.reconnect("h1");
            }
        }
    }

    @Test
    void aRankThatIsStoppedForLongerThanTheLimitIsNotTakenForDead() throws Exception {
        try (Running job = waitingJob(5)) {
            long rank = JobFailureTest.pidOfRank(job, 1);
            Running.signal(rank, "STOP");
            Thread.sleep(7000);
            Running.signal(rank, "CONT");
            assertTrue(job.isAlive(), job::err);
            Running.signal(job.pid(), "TERM");
            job.finish().assertFailed(143, "stopped by a signal");
        }
    }

    private static Running waitingJob(int hostTimeout) {
        Running job = cluster.mpirun("-H", "h0,h1,h2", "--mca", "plm_host_timeout", Integer.toString(hostTimeout))
                .java(JobFailureTest.Failing.class, "wait")
                .start();
        job.awaitLines("ready ", 3);
        return job;
    }
}
