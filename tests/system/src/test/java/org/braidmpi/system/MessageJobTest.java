package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only processes show of messages: exit codes, heap limits and the JVM's serialization filter. */
class MessageJobTest {
    @Test
    void aFatalErrorNamesTheCallAndTheLineAndIsTheExitCode() {
        Launch.ranks(2, Program.class, "badRank")
                .assertFailed(
                        6, "rank 1 on", "send: dest is 7, but MPI_COMM_WORLD has ranks 0 to 1", "MessageJobTest.java:");
        Launch.ranks(2, Program.class, "truncate").assertFailed(15, "waitAll: requests[0]", "has 8 bytes");
    }

    @Test
    void theSerializationFilterApplies() {
        Launch.mpirun("-n", "2")
                .javaOptions("-Djdk.serialFilter=!java.util.ArrayList")
                .java(Program.class, "filter")
                .run()
                .assertFailed(16, "bcastObject", "REJECTED");
    }

    @Tag(Lab.SLOW)
    @Test
    void aMillionMessagesFromEachOfTwoSendersFitASmallHeap() {
        Launch.mpirun("-n", "3")
                .javaOptions("-Xmx128m")
                .java(Program.class, "flood")
                .limit(Duration.ofSeconds(110))
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void aMessageMayExceedTwoGibibytes(String btl) {
        Launch.mpirun("-n", "2", "--mca", "btl", btl)
                .javaOptions("-Xmx2600m", "-XX:+UseG1GC")
                .java(Program.class, "huge")
                .limit(Duration.ofSeconds(110))
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @Test
    void anObjectPastTwoGibibytesIsStreamedThroughASmallHeap() {
        Launch.mpirun("-n", "2")
                .javaOptions("-Xmx64m")
                .java(Program.class, "object")
                .limit(Duration.ofSeconds(110))
                .run()
                .assertSucceeded();
    }

    public static final class Program {
        private static final Intracomm WORLD = MPI.COMM_WORLD;
        private static final int ROW = 1 << 17;
        private static final int ROWS = 2100;

        public static void main(String[] args) throws MPIException {
            MPI.Init(args);
            int me = WORLD.getRank();
            switch (args[0]) {
                case "badRank" -> WORLD.send(new int[1], me == 1 ? 7 : MPI.PROC_NULL, 0);
                case "truncate" ->
                    mpi.Request.waitAll(
                            new mpi.Request[] {me == 0 ? WORLD.iRecv(new int[1], 1, 0) : WORLD.iSend(new int[2], 0, 0)
                            });
                case "filter" -> WORLD.bcastObject(new ArrayList<>(), 0);
                case "flood" -> flood(me);
                case "huge" -> huge(me);
                default -> objects(me);
            }
            MPI.Finalize();
        }

        private static void objects(int me) throws MPIException {
            assertEquals(ROWS, WORLD.bcastObject(new Endless(), 0).rows);
            WORLD.setErrhandler(MPI.ERRORS_RETURN);
            if (me == 0) {
                Object broken = new Object[] {new long[1 << 20], new Object()};
                assertThrows(MPIException.class, () -> WORLD.sendObject(broken, 1, 0));
                WORLD.sendObject(new Object[] {new long[1 << 20], "whole"}, 1, 0);
            } else {
                assertThrows(MPIException.class, () -> WORLD.recvObject(0, 0));
                assertEquals("whole", WORLD.<Object[]>recvObject(0, 0)[1]);
            }
        }

        private static void flood(int me) throws MPIException {
            int[] message = new int[512];
            for (int i = 0; me > 0 && i < 1_000_000; i++) {
                message[511] = i;
                WORLD.send(message, 0, 0);
            }
            for (int i = 0; me == 0 && i < 2_000_000; i++) {
                WORLD.recv(message, 1 + i / 1_000_000, 0);
                assertEquals(i % 1_000_000, message[511]);
            }
        }

        /** The sender repeats one row, by a stride of 0, so that only the receiver needs the memory. */
        private static void huge(int me) throws MPIException {
            if (me == 0) {
                mpi.Datatype rows = mpi.Datatype.createVector(ROWS, ROW, 0, MPI.LONG);
                rows.commit();
                WORLD.send(java.util.stream.LongStream.range(0, ROW).toArray(), 1, rows, 1, 0);
                return;
            }
            long[] all = new long[ROWS * ROW];
            assertEquals(
                    8L * all.length,
                    WORLD.recv(all, 0, 0).getElementsX(MPI.BYTE).getCount());
            for (int i = 0; i < all.length; i++) {
                assertEquals(i % ROW, all[i]);
            }
        }
    }

    /** Serializes as 2100 MiB that it never holds. */
    private static final class Endless implements Serializable {
        private static final long serialVersionUID = 1;

        transient int rows;

        private void writeObject(java.io.ObjectOutputStream out) throws IOException {
            byte[] row = new byte[1 << 20];
            for (; rows < Program.ROWS; rows++) {
                row[rows] = 1;
                out.write(row);
            }
        }

        private void readObject(java.io.ObjectInputStream in) throws IOException {
            byte[] row = new byte[1 << 20];
            for (; rows < Program.ROWS; rows++) {
                in.readFully(row);
                assertEquals(1, row[rows] + row[rows + 1]);
            }
        }
    }
}
