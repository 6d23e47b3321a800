package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An Error inside a call leaves the rank whole, or ends the job. No message is ever lost in silence. */
class ErrorsInCallsTest {
    /** Rank 0 has no direct memory left for unexpected messages, catches the error, and goes on. */
    public static final class OutOfMemory {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            int[] data = new int[1000];
            world.barrier();
            if (world.getRank() == 1) {
                world.recv(data, 0, 0);
                for (int i = 0; i < 50; i++) {
                    world.send(data, 0, 1);
                }
                world.send(data, 0, 2);
                world.recv(data, 0, 0);
            }
            List<ByteBuffer> hoard = new ArrayList<>();
            assertThrows(OutOfMemoryError.class, () -> {
                while (true) {
                    hoard.add(ByteBuffer.allocateDirect(60_000));
                }
            });
            world.send(new int[1], 1, 0);
            try {
                world.recv(data, 1, 2);
            } catch (OutOfMemoryError e) {
                System.out.println("went on " + hoard.size());
            }
        }
    }

    @Test
    void runningOutOfMemoryInProgressEndsTheJob() {
        Outcome job = Launch.mpirun("-n", "2")
                .javaOptions("-XX:MaxDirectMemorySize=8m")
                .java(OutOfMemory.class)
                .run();
        job.assertFailed(1, "rank 0 on ", "OutOfMemoryError", "inside a call of MPI", "ErrorsInCallsTest.java");
        assertEquals("", job.out());
    }

    /** Rank 0 sends numbered messages from ever shallower depths of a full stack, and counts those that succeed. */
    public static final class FullStack {
        private static final int[] SENT = new int[3000];
        private static int left = 400;

        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, Integer.parseInt(arguments[0]));
            Intracomm world = MPI.COMM_WORLD;
            if (world.getRank() == 0) {
                send();
                dive();
                world.send(SENT, 1, 1);
            } else {
                int[] got = new int[SENT.length];
                for (int next = 0; world.recv(got, 0, MPI.ANY_TAG).getTag() == 0 || got[0] != next; next++) {
                    System.out.print(got[0] == next ? "" : "wrong");
                }
            }
            MPI.Finalize();
        }

        private static void send() throws MPIException {
            MPI.COMM_WORLD.send(SENT, 1, 0);
            SENT[0]++;
        }

        private static void dive() throws MPIException {
            try {
                dive();
            } catch (StackOverflowError e) {
                // The stack is full here.
            }
            if (left > 0) {
                send();
                left--;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullStackLosesNothingInSilence(boolean threads) {
        Outcome job = Launch.ranks(2, FullStack.class, "" + (threads ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE));
        assertEquals("", job.out(), job::toString);
        if (job.status() != 0) {
            job.assertFailed(1, "StackOverflowError");
        }
    }

    @Test
    void everyEdgeOfACallNotesAnError() throws IOException {
        int edges = 0;
        Path services = Lab.checkout().resolve("runtime/src/main/java/org/braidmpi/runtime/service");
        for (java.io.File file : services.toFile().listFiles()) {
            String source = Files.readString(file.toPath());
            int leaves = source.split("\\.leave\\(\\)", -1).length - 1;
            assertEquals(leaves, source.split("\\.escaped = e;", -1).length - 1, file.toString());
            edges += leaves;
        }
        assertTrue(edges > 0);
    }

    @ParameterizedTest
    @CsvSource({"1, true", "100000, true", "100000, false"})
    void anErrorFromAUsersReductionLeavesTheRanksInStep(int count, boolean blocking) {
        ThreadRanks.run(3, () -> {
            MPI.Init(new String[0]);
            Intracomm world = MPI.COMM_WORLD;
            world.setErrhandler(MPI.ERRORS_RETURN);
            for (int i = 0; i < 5; i++) {
                world.barrier();
            }
            boolean faulty = world.getRank() == 1;
            Op op = Op.ofInts((x, y) -> faulty ? Assertions.fail("bad") : x + y, true);
            int[] data = new int[count];
            try {
                (blocking
                                ? (Executable) () -> world.allReduce(data, count, MPI.INT, op)
                                : (Executable) () -> world.iAllReduce(data, count, MPI.INT, op)
                                        .waitFor())
                        .execute();
                assertFalse(faulty);
            } catch (MPIException e) {
                assertEquals(MPI.ERR_OP, e.getErrorClass());
            }
            Arrays.fill(data, 2);
            world.allReduce(data, count, MPI.INT, MPI.SUM);
            assertTrue(Arrays.stream(data).allMatch(sum -> sum == 6));
            MPI.Finalize();
        });
    }
}
