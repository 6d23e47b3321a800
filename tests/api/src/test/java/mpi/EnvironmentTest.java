package mpi;

import static mpi.MPI.INT;
import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;

class EnvironmentTest {
    @Test
    void beforeInitAndAfterFinalize() {
        ThreadRanks.run(1, () -> {
            assertFalse(MPI.isInitialized() || MPI.isFinalized());
            assertEquals("3.1", MPI.getVersion().toString());
            assertEquals(
                    31, 10 * MPI.getVersion().getVersion() + MPI.getVersion().getSubVersion());
            assertTrue(MPI.getLibVersion().startsWith("Braid"));
            assertError(0, "wtime was called before MPI.Init", MPI::wtime);
            assertError(0, "barrier was called before", MPI.COMM_WORLD::barrier);
            assertArrayEquals(new String[] {"a"}, MPI.Init(new String[] {"a"}));
            assertError(0, "already", () -> MPI.Init(new String[0]));
            assertEquals(MPI.THREAD_SINGLE, MPI.queryThread());
            assertTrue(MPI.isThreadMain() && MPI.wtime() <= MPI.wtime() && MPI.wtick() == 1e-9);
            assertEquals(MPI.getProcessorName(), MPI.INFO_ENV.get("host"));
            assertSame(MPI.ERRORS_ARE_FATAL, MPI.COMM_WORLD.getErrhandler());
            MPI.pControl(1, null);
            try (Comm copy = MPI.COMM_WORLD.dup()) {
                MPI.Finalize();
                assertError(0, "getRank was called after MPI.Finalize", copy::getRank);
            }
            assertTrue(MPI.isInitialized() && MPI.isFinalized());
            assertError(0, "cannot start again", () -> MPI.Init(new String[0]));
        });
    }

    @Test
    void abortsAndFatalErrorsEndTheJobWithTheirCode() {
        assertAborts(42, "abort", world -> world.abort(42));
        assertAborts(MPI.ERR_OTHER, "callErrhandler", world -> {
            world.callErrhandler(MPI.ERR_ARG);
            world.setErrhandler(MPI.ERRORS_ABORT);
            world.callErrhandler(MPI.ERR_OTHER);
        });
    }

    private static void assertAborts(int code, String words, Ranks.Body body) {
        InProcessJob.Aborted aborted = assertThrows(InProcessJob.Aborted.class, () -> Ranks.run(2, body));
        assertEquals(code, aborted.code());
        assertTrue(aborted.getMessage().contains(words), aborted.getMessage());
    }

    @MpiTest
    void closingAWindowIsCollectiveAlsoWhileAnExceptionIsHandled(Intracomm world) throws MPIException {
        Win closed = new Win(MPI.INFO_NULL, world);
        try (closed) {
            int[] memory = new int[1];
            closed.attach(memory, 1);
            closed.detach(memory);
            closed.setErrhandler(MPI.ERRORS_RETURN);
            assertError(MPI.ERR_BASE, "base", () -> closed.detach(memory));
        }
        assertTrue(closed.isNull());
        int[] memory = {0};
        Win win = new Win(memory, 1, 1, MPI.INFO_NULL, world);
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            try (win) {
                if (world.getRank() == 0) {
                    win.lock(MPI.LOCK_SHARED, 1, 0);
                    win.put(new int[] {7}, 1, INT, 1, 0, 1, INT);
                    win.unlock(1);
                }
            }
        }
        assertTrue(win.isNull());
        assertEquals(world.getRank() == 1 ? 7 : 0, memory[0]);
    }

    @Test
    void infos() throws MPIException {
        Ranks.run(1, world -> {
            Info info = new Info();
            info.set("b", "1");
            info.set("a", "2");
            Info copy = info.dup();
            info.delete("b");
            assertEquals(
                    List.of(2, "a", 1),
                    List.of(copy.size(), copy.getKey(1), info.clone().size()));
            assertNull(info.get("b"));
            assertError(MPI.ERR_INFO_NOKEY, "\"b\"", () -> info.delete("b"));
            assertError(MPI.ERR_INFO_KEY, "key is", () -> info.set("", "x"));
            assertError(MPI.ERR_INFO_VALUE, "value has 257", () -> info.set("a", "x".repeat(257)));
            assertError(MPI.ERR_INFO_KEY, "index is 1", () -> info.getKey(1));
            assertError(MPI.ERR_ARG, "index is -1", () -> info.getKey(-1));
            assertError(MPI.ERR_INFO, "INFO_ENV", () -> MPI.INFO_ENV.set("a", "x"));
            info.free();
            copy.close();
            assertTrue(info.isNull() && copy.isNull() && MPI.INFO_NULL.isNull());
            assertError(MPI.ERR_INFO, "info is null", info::size);
        });
        AtomicInteger freed = new AtomicInteger();
        Freeable own = freed::incrementAndGet;
        own.free();
        own.close();
        assertEquals(2, freed.get());
        assertEquals(0, new MPIException("x").getErrorCode() + new MPIException(new IOException()).getErrorCode());
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void misuseNamesTheArgument(Intracomm world) throws Exception {
        int[] one = new int[1];
        assertError(MPI.ERR_RANK, "send: dest is 7, but MPI_COMM_WORLD has ranks 0 to 1", () -> world.send(one, 7, 0));
        assertError(MPI.ERR_RANK, "iRecv: source is -9", () -> world.iRecv(one, -9, 0));
        assertError(MPI.ERR_TAG, "tag is -1", () -> world.send(one, 0, MPI.ANY_TAG));
        assertError(MPI.ERR_COUNT, "buf is -1", () -> world.recv(one, -1, INT, 0, 0));
        assertError(MPI.ERR_ROOT, "root is 2", () -> world.bcast(one, 2));
        assertError(MPI.ERR_OP, "op is BAND", () -> world.allReduce(1.0, MPI.BAND));
        assertError(MPI.ERR_OP, "op is REPLACE", () -> world.allReduce(1, MPI.REPLACE));
        assertError(MPI.ERR_OP, "op is null", () -> world.allReduce(one, 1, INT, null));
        assertError(MPI.ERR_BUFFER, "buf has 1 elements", () -> world.send(MPI.newIntBuffer(1), 2, INT, 0, 0));
        assertTrue(assertThrows(ArrayIndexOutOfBoundsException.class, () -> world.allGather(one, 1, INT, one, 1, INT))
                .getMessage()
                .contains("recvbuf"));
        assertError(
                MPI.ERR_BUFFER,
                "buf is a read-only",
                () -> world.recv(IntBuffer.wrap(one).asReadOnlyBuffer(), 1, INT, 0, 0));
        assertError(MPI.ERR_TYPE, "buf is a boolean[]", () -> world.send(new boolean[4], 1, MPI.FLOAT, 0, 0));
        Datatype type = Datatype.createContiguous(1, INT);
        assertError(MPI.ERR_TYPE, "not committed", () -> world.send(one, 1, type, 0, 0));
        assertError(MPI.ERR_TYPE, "not committed", () -> world.bcast(one, 1, type, 0));
        type.free();
        assertError(MPI.ERR_TYPE, "type", () -> world.iSend(one, 1, type, 0, 0));
        assertError(MPI.ERR_ARG, "color is -5", () -> world.split(-5, 0));
        assertError(MPI.ERR_COMM, "predefined", world::free);
        Comm freed = world.dup();
        freed.free();
        assertError(MPI.ERR_COMM, "communicator is null", freed::barrier);
        assertEquals(2, world.allReduce(1, MPI.SUM));
    }
}
