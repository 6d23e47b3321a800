package org.braidmpi.system.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatsTest {
    @TempDir
    Path folder;

    /** Rank 2 keeps both others waiting: one in a wildcard receive, and one in a broadcast. */
    static final class Uneven {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            int rank = world.getRank();
            Comm pair = world.split(rank == 0 ? 0 : 1, rank);
            int[] data = new int[25];
            world.barrier();
            for (int i = 0; i < 4; i++) {
                if (rank == 2) {
                    Thread.sleep(250);
                    world.send(data, 25, MPI.INT, 0, 0);
                } else if (rank == 0) {
                    world.recv(data, 25, MPI.INT, MPI.ANY_SOURCE, 0);
                }
                if (rank != 0) {
                    pair.bcast(data, 10, MPI.INT, 1);
                }
            }
            Win window = new Win(MPI.newIntBuffer(25), 25, 1, MPI.INFO_NULL, world);
            window.fence(0);
            window.put(MPI.newIntBuffer(25), 20, MPI.INT, (rank + 1) % 3, 0, 20, MPI.INT);
            window.fence(0);
            window.free();
            mpi.File file = new mpi.File(world, arguments[0], MPI.MODE_CREATE | MPI.MODE_WRONLY);
            file.writeAt(100L * rank, data, 25, MPI.INT);
            file.close();
            MPI.Finalize();
        }
    }

    @Test
    void callsAndBytesAreExactAndTheSlowRankIsNamed() {
        Outcome job = Launch.mpirun("--stats", "-n", "3")
                .java(Uneven.class, folder.resolve("file").toString())
                .run();
        System.out.println(job.err());
        job.assertSucceeded().assertErrHas("braid: statistics of ranks 0-2", "most waited for: rank 2 (");
        for (String row : List.of(
                "send +4 +400 .*",
                "recv +4 +400 .*",
                "bcast +8 +320 .*",
                "barrier +3 +- .*",
                "put +3 +240 .*",
                "writeAt +3 +300 .*",
                "Finalize +3 .*",
                "0 .*%  rank 2 .*",
                "1 .*%  rank 2 .*")) {
            assertTrue(job.err().lines().anyMatch(line -> line.strip().matches(row)), () -> row + "\n" + job);
        }
    }

    @Test
    void withoutTheOptionsARankLoadsNoneOfIt() {
        Outcome job = Launch.mpirun("-n", "2")
                .javaOptions("-Xlog:class+load")
                .java(TraceTest.Burst.class)
                .run();
        assertTrue(job.assertSucceeded().out().contains("org.braidmpi.runtime.comm.Rank "));
        assertEquals(
                List.of(),
                job.out()
                        .lines()
                        .filter(line ->
                                line.matches(".*(recording\\.|MessageLog|Observation|disruptor|hdrhistogram).*"))
                        .toList());
    }
}
