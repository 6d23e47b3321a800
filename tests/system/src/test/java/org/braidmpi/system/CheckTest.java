package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.braidmpi.system.harness.Launch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that pass by luck, and fail under {@code --check}. */
class CheckTest {
    private static final Settings CHECK = Settings.DEFAULTS
            .with("mpi_check", true)
            .with("mpi_deadlock_millis", 100)
            .with("mpi_sleep_millis", 10);

    private static void run(Settings settings, String program) {
        ThreadRanks.run(InProcessJob.onOneHost(2), settings, Bml.providers(), () -> Lucky.main(new String[] {program}));
    }

    static final class Lucky {
        private static final Intracomm WORLD = MPI.COMM_WORLD;

        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            int rank = WORLD.getRank();
            int peer = 1 - rank;
            int[] out = new int[4];
            int[] in = new int[4];
            switch (arguments[0]) {
                case "buffering" -> {
                    WORLD.send(out, 1, MPI.INT, peer, 0);
                    WORLD.recv(in, 1, MPI.INT, peer, 0);
                }
                case "type" -> WORLD.sendRecv(out, 4, MPI.INT, peer, 0, new float[4], 4, MPI.FLOAT, peer, 0);
                case "struct" ->
                    WORLD.sendRecv(new byte[32], 2, MPI.DOUBLE_INT, peer, 0, new byte[32], 4, MPI.SHORT_INT, peer, 0);
                case "collective type" ->
                    WORLD.bcast(rank == 0 ? out : new float[4], 4, rank == 0 ? MPI.INT : MPI.FLOAT, 0);
                case "collective count" -> WORLD.bcast(out, 2 + rank, MPI.INT, 0);
                case "operation" -> WORLD.allReduce(out, 4, MPI.INT, rank == 0 ? MPI.SUM : MPI.MAX);
                case "changed" -> {
                    Request send = WORLD.iSend(out, 4, MPI.INT, peer, 0);
                    WORLD.recv(in, 4, MPI.INT, peer, 0);
                    out[3] = 1;
                    send.waitFor();
                }
                case "overlap" -> {
                    Request[] both = {
                        WORLD.iRecv(in, 3, MPI.INT, peer, 0), WORLD.iRecv(MPI.slice(in, 2), 2, MPI.INT, peer, 0)
                    };
                    WORLD.send(out, 2, MPI.INT, peer, 0);
                    WORLD.send(out, 2, MPI.INT, peer, 0);
                    Request.waitAll(both);
                }
                case "request" -> {
                    WORLD.iSend(out, 1, MPI.INT, peer, 3);
                    WORLD.recv(in, 1, MPI.INT, peer, 3);
                }
                case "collective request" -> WORLD.iBarrier();
                case "message" -> WORLD.iSend(out, 1, MPI.INT, peer, 4).free();
                default -> correct(peer);
            }
            MPI.Finalize();
        }

        /** Looks like each of the mistakes, but is none. */
        private static void correct(int peer) throws MPIException {
            Datatype column = Datatype.createVector(2, 1, 2, MPI.INT);
            column.commit();
            int[] grid = new int[4];
            Request[] columns = {
                WORLD.iRecv(grid, 1, column, peer, 0), WORLD.iRecv(MPI.slice(grid, 1), 1, column, peer, 0)
            };
            byte[] packed = new byte[8];
            WORLD.send(packed, WORLD.pack(new int[] {1, 3}, 2, MPI.INT, packed, 0), MPI.PACKED, peer, 0);
            WORLD.iSend(new int[] {2, 4}, 2, MPI.INT, peer, 0).free();
            Request.waitAll(columns);
            assertArrayEquals(new int[] {1, 2, 3, 4}, grid);
            WORLD.sendRecvReplace(grid, 4, MPI.INT, peer, 0, peer, 0);
            int[] all = new int[4];
            WORLD.iAllGather(grid, 1, column, all, 2, MPI.INT).waitFor();
            WORLD.gather(grid, 1, MPI.INT, peer == 1 ? all : null, 1, MPI.INT, 0);
            WORLD.allGatherv(grid, 2 - peer, MPI.INT, all, new int[] {1, 2}, new int[] {0, 1}, MPI.INT);
            WORLD.split(0, peer).allReduce(all, 4, MPI.INT, MPI.SUM);
            assertArrayEquals(new int[] {2, 2, 4, 6}, all);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "buffering; --check makes every send wait",
                "type; sent INT, but the receive from rank",
                "struct; takes it as another struct",
                "collective type; rank 0 called bcast with INT, but this rank with FLOAT",
                "collective count; a count of 8 bytes, but this rank with 12",
                "operation; MAX",
                "changed; was changed before a wait or a test",
                "overlap; which is still in flight, at byte 8",
                "request; with tag 3 at org.braidmpi.system.CheckTest",
                "collective request; iBarrier on MPI_COMM_WORLD was never completed",
                "message; with tag 4 on MPI_COMM_WORLD was never received"
            })
    void itIsFoundOnlyWhenAskedFor(String program, String expected) {
        run(Settings.DEFAULTS, program);
        String report = assertThrows(InProcessJob.Aborted.class, () -> run(CHECK, program))
                .getMessage();
        System.out.println(report);
        assertTrue(report.contains(expected), report);
    }

    @Test
    void aCorrectProgramPasses() {
        run(CHECK, "correct");
    }

    @Test
    void mpirunTakesTheOption() {
        Launch.mpirun("-n", "2", "--check")
                .java(Lucky.class, "changed")
                .run()
                .assertFailed(1, "check: the buffer of the send");
    }
}
