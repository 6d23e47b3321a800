package org.braidmpi.system.watch;

import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TimeLimitTest {
    /** The limit runs from the start, so a busy machine needs a long one for all ranks to be in place. */
    private static final String LIMIT = "15";

    /** Side by side, since all only wait; but the large job starts alone, and so its limit also comes first. */
    @Tag(Lab.SLOW)
    @Test
    void thePictureShowsEachRankWithItsStack() {
        try (Running stuck = stuckWithRankTwoStopped();
                Running late = limited("-n", "1")
                        .java(Stuck.class)
                        .with(":", "-n", "1", "sleep", "100")
                        .start();
                Running lingering = limited("-n", "1").java(Lingering.class).start()) {
            Outcome job = stuck.finish();
            System.out.println(job.err());
            job.assertFailed(
                    110,
                    "time limit of " + LIMIT + " s",
                    "rank 0 is in its own code at org.braidmpi.system.watch.Stuck.readInput(Stuck.java:",
                    "rank 1 is in recv at org.braidmpi.system.watch.Stuck.main(Stuck.java:",
                    "rank 1 waits for a message from rank 0 with tag 2 on MPI_COMM_WORLD",
                    "near miss: rank 1 asks for tag 2, but rank 0 sent it a message with tag 1",
                    "rank 2 did not answer",
                    "rank 0, thread \"main\"\n    at java.io.FileInputStream.",
                    "rank 1, thread \"main\"\n    at mpi.Comm.recv(");
            late.finish().assertFailed(110, "rank 0 is in Init", "rank 1 has not called Init");
            lingering.finish().assertFailed(110, "rank 0 is in its own code, after Finalize", "thread \"forgotten\"");
        }
    }

    private static Running stuckWithRankTwoStopped() {
        Running job = limited("-H", "localhost:1,other:3", "--mca", "plm", "fork")
                .java(Stuck.class)
                .stdin(null)
                .start();
        job.awaitLines("ready ", 4);
        Running.signal(Stuck.pidOf(job, 2), "STOP");
        return job;
    }

    private static Launch limited(String... options) {
        return Launch.mpirun("--timeout", LIMIT).with(options);
    }

    static final class Lingering {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            new Thread(() -> LockSupport.parkNanos(100_000_000_000L), "forgotten").start();
            MPI.Finalize();
        }
    }
}
