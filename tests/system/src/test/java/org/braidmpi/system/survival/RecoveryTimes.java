package org.braidmpi.system.survival;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A benchmark of how soon a death is known and a reset is healed. It runs only when named by {@code -Dtest}. It relies
 * on Linux, where {@link System#nanoTime} is one clock for all processes.
 */
@Timeout(200)
class RecoveryTimes {
    private static final int SAMPLES = 21;

    @Test
    void death() {
        List<Long> nanos = new ArrayList<>();
        for (int sample = 0; sample < SAMPLES; sample++) {
            try (Running job = Launch.mpirun("--with-ft", "ulfm", "-n", "4")
                    .java(WaitsForRankThree.class)
                    .start()) {
                ProcessHandle victim = ProcessHandle.of(
                                numberIn(job.awaitLines("process", 1).get(0)))
                        .orElseThrow();
                long killed = System.nanoTime();
                victim.destroyForcibly();
                nanos.add(job.awaitLines("raised", 3).stream()
                                .mapToLong(RecoveryTimes::numberIn)
                                .max()
                                .orElseThrow()
                        - killed);
                job.finish().assertSucceeded();
            }
        }
        print("from SIGKILL until the last survivor's call raises", nanos);
    }

    @Test
    void reset() throws Exception {
        try (Cluster cluster = Cluster.start(3, 1);
                Running job = cluster.mpirun("-H", "h1,h2")
                        .java(PingPong.class)
                        .stdin(null)
                        .start()) {
            job.awaitLines("ready", 1);
            for (int sample = 1; sample <= SAMPLES; sample++) {
                cluster.reset(sample % 2 == 0 ? "h1" : "h2", "sport != 22 and dport != 22");
                Thread.sleep(1500);
                job.input().write(sample < SAMPLES ? PingPong.GO_ON : PingPong.LAST);
                job.input().flush();
                job.awaitLines("longest", sample);
            }
            print(
                    "the longest round trip around a reset",
                    job.awaitLines("longest", SAMPLES).stream()
                            .map(RecoveryTimes::numberIn)
                            .toList());
            job.finish().assertSucceeded().assertErrHas("broke on tcp");
        }
    }

    private static long numberIn(String line) {
        return Long.parseLong(line.split(" ")[1]);
    }

    private static void print(String what, List<Long> nanos) {
        List<Long> sorted = nanos.stream().sorted().toList();
        System.out.printf(
                "%s: median %.1f ms, worst %.1f ms%n",
                what, sorted.get(sorted.size() / 2) / 1e6, sorted.get(sorted.size() - 1) / 1e6);
    }

    static final class WaitsForRankThree {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
            MPI.COMM_WORLD.agree(1);
            if (MPI.COMM_WORLD.getRank() == 3) {
                // Long enough for the others to have gone to sleep.
                Thread.sleep(300);
                System.out.println("process " + ProcessHandle.current().pid());
                Thread.sleep(Long.MAX_VALUE);
            }
            MPIException error = assertThrows(MPIException.class, MPI.COMM_WORLD::barrier);
            long raised = System.nanoTime();
            assertEquals(MPI.ERR_PROC_FAILED, error.getErrorClass());
            System.out.println("raised " + raised);
            MPI.Finalize();
        }
    }

    /** For each byte of its input, rank 0 prints the longest round trip since the byte before. */
    static final class PingPong {
        static final int GO_ON = 1;
        static final int LAST = 2;

        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            int[] order = {GO_ON};
            if (MPI.COMM_WORLD.getRank() == 1) {
                while (order[0] != LAST) {
                    MPI.COMM_WORLD.recv(order, 1, MPI.INT, 0, 0);
                    MPI.COMM_WORLD.send(order, 1, MPI.INT, 0, 0);
                }
            } else {
                roundTrip(order);
                System.out.println("ready");
                while (order[0] != LAST) {
                    long longest = 0;
                    while (System.in.available() == 0) {
                        longest = Math.max(longest, roundTrip(order));
                    }
                    System.out.println("longest " + longest);
                    order[0] = System.in.read();
                }
                roundTrip(order);
            }
            MPI.Finalize();
        }

        private static long roundTrip(int[] order) throws MPIException {
            long start = System.nanoTime();
            MPI.COMM_WORLD.send(order, 1, MPI.INT, 1, 0);
            MPI.COMM_WORLD.recv(order, 1, MPI.INT, 1, 0);
            return System.nanoTime() - start;
        }
    }
}
