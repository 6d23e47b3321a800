package mpi;

import static mpi.Jobs.assertRefused;
import static mpi.Jobs.next;
import static mpi.Jobs.rank;
import static mpi.Jobs.size;
import static mpi.Jobs.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LifeTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void initMayFollowFinalize(int ranks) {
        ThreadRanks.run(ranks, () -> {
            Intracomm old = null;
            for (int round = 0; round < 3; round++) {
                assertFalse(MPI.Initialized());
                String[] given = {"0", "conf", "niodev", "own"};
                assertArrayEquals(
                        new String[] {"own"},
                        round == 0 ? MPI.initThread(MPI.THREAD_SINGLE, 0, given) : MPI.Init(given));
                assertTrue(MPI.Initialized() && MPI.isMainThread());
                assertEquals(MPI.THREAD_MULTIPLE, MPI.queryThread());
                if (old != null) {
                    assertRefused("before the last MPI.Finalize", old::Barrier);
                }
                old = (Intracomm) world().clone();
                int[] sum = {9, 1};
                world().Allreduce(sum, 1, sum, 1, 1, MPI.INT, MPI.SUM);
                assertEquals(ranks, sum[1]);
                // Neither of these may reach the next round.
                assertNull(world().Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
                world().Barrier();
                world().Send(sum, 1, 1, MPI.INT, next(), 0);
                world().Irecv(sum, 1, 1, MPI.INT, MPI.ANY_SOURCE, 1);
                String host = MPI.Get_processor_name();
                MPI.Finalize();
                assertEquals(ranks, size());
                assertEquals(host, MPI.Get_processor_name());
                assertRefused("after MPI.Finalize", () -> world().Barrier());
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"0 4 smpdev a b,a b", "1 conf hybdev 0 0 0 0 0 a,a", "a b c d,a b c d", "x y smpdev,x y smpdev", "a,a"})
    void onlyALaunchersArgumentsAreRemoved(String given, String own) {
        Jobs.run(2, () -> assertArrayEquals(own.split(" "), MPI.Init(given.split(" "))));
    }

    @Test
    void withoutALauncherInitThrows() {
        assertTrue(assertThrows(MPIException.class, () -> MPI.Init(new String[] {"a", "b", "c"}))
                .getMessage()
                .contains("no launcher"));
        assertFalse(MPI.Initialized());
    }

    @Test
    void theClockIsFine() throws InterruptedException {
        double start = MPI.Wtime();
        long from = System.nanoTime();
        Thread.sleep(3);
        long nanos = System.nanoTime() - from;
        double end = MPI.Wtime();
        assertTrue(end - start >= nanos * 0.999e-9 && (start % 1 != 0 || end % 1 != 0));
        assertEquals(1e-9, MPI.Wtick());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void abortEndsRanksThatWait(int ranks) {
        String message = assertThrows(
                        InProcessJob.Aborted.class,
                        () -> Jobs.run(ranks, () -> {
                            if (rank() == 0) {
                                world().Abort(42);
                            }
                            world().Barrier();
                        }))
                .getMessage();
        assertTrue(message.contains("Abort was called with the code 42"), message);
    }
}
