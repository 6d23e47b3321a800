package mpi;

import static mpi.MPI.INT;
import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.braidmpi.junit.MpiTest;

class RequestTest {
    private static final Duration BRIEFLY = Duration.ofMillis(2);
    private static final Duration LONG = Duration.ofMinutes(1);

    @MpiTest(ranks = 1, errorsReturn = true)
    void whileNothingIsDone(Intracomm world) throws Exception {
        Request one = world.iRecv(new int[1], 0, 0);
        Request[] all = {null, one, MPI.REQUEST_NULL};
        assertFalse(one.test()
                || Request.testAll(all)
                || one.waitFor(BRIEFLY)
                || one.waitFor(1, TimeUnit.MILLISECONDS)
                || Request.waitAll(all, BRIEFLY));
        assertNull(one.testStatus());
        assertNull(one.getStatus());
        assertNull(one.waitStatus(BRIEFLY));
        assertNull(Request.testAnyStatus(all));
        assertNull(Request.testAllStatus(all));
        assertEquals(MPI.UNDEFINED, Request.testAny(all));
        assertEquals(MPI.UNDEFINED, Request.waitAny(all, BRIEFLY));
        assertEquals(0, Request.testSome(all).length + Request.testSomeStatus(all).length);
        one.cancel();
        assertTrue(one.getStatus().isCancelled() && !one.isNull());
        assertTrue(one.waitStatus(LONG).isCancelled() && one.isNull());
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void whenNoneIsActive(Intracomm world) throws Exception {
        Prequest inactive = world.recvInit(new int[1], 1, INT, 0, 0);
        Request[] all = {MPI.REQUEST_NULL, inactive};
        assertTrue(inactive.test() && Request.testAll(all) && !inactive.isNull());
        assertEquals(MPI.ANY_SOURCE, inactive.testStatus().getSource());
        assertEquals(MPI.UNDEFINED, Request.waitAny(all));
        assertEquals(MPI.UNDEFINED, Request.waitAnyStatus(all).getIndex());
        assertEquals(MPI.UNDEFINED, Request.testAnyStatus(all).getIndex());
        assertEquals(MPI.ANY_TAG, Request.testAllStatus(all)[1].getTag());
        assertNull(Request.waitSome(all));
        assertNull(Request.testSomeStatus(all));
        inactive.start();
        assertError(MPI.ERR_REQUEST, "still active", inactive::start);
        inactive.close();
        assertError(MPI.ERR_REQUEST, "freed", inactive::start);
        MPI.REQUEST_NULL.free();
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void eachCallCompletesWhatItReports(Intracomm world) throws Exception {
        Request[] all = new Request[8];
        for (int i = 0; i < all.length; i++) {
            all[i] = world.iRecv(new int[1], 0, i);
        }
        assertEquals(3, Request.waitAny(after(world, all, 3)));
        assertEquals(1, Request.waitAnyStatus(after(world, all, 1)).getIndex());
        assertEquals(7, Request.waitAny(after(world, all, 7), LONG));
        assertArrayEquals(new int[] {0, 2}, Request.waitSome(after(world, all, 0, 2)));
        assertEquals(5, Request.waitSomeStatus(after(world, all, 5))[0].getIndex());
        Status[] rest = Request.waitAllStatus(after(world, all, 4, 6));
        assertEquals(List.of(MPI.ANY_TAG, 4, 6), List.of(rest[0].getTag(), rest[4].getTag(), rest[6].getTag()));
        assertTrue(Arrays.stream(all).allMatch(Request::isNull));
    }

    private static Request[] after(Comm comm, Request[] requests, int... tags) throws MPIException {
        for (int tag : tags) {
            comm.sSend(new int[1], 1, INT, 0, tag);
        }
        return requests;
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void cancelFreeCloseAndFutures(Intracomm world) throws Exception {
        int other = 1 - world.getRank();
        Request unwanted = world.isSend(new int[1], 1, INT, other, 1);
        unwanted.cancel();
        assertTrue(unwanted.waitStatus().isCancelled());
        world.iRecv(new int[1], other, 2).close();
        Request watched = world.iRecv(new int[1], other, 2);
        CompletableFuture<Status> outcome = watched.toFuture();
        watched.close();
        assertTrue(outcome.get().isCancelled());
        world.barrier();
        assertNull(world.iProbe(other, 1));
        world.iSend(new int[100_000], other, 2).free();
        assertEquals(
                100_000,
                world.iRecv(new int[100_000], other, 2).toFuture().get().getCount(INT));
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void truncationLeavesTheRestAloneAndNamesTheRequest(Intracomm world) throws Exception {
        int[] in = new int[3];
        world.send(new int[] {1, 2, 3}, 0, 0);
        assertError(MPI.ERR_TRUNCATE, "12 bytes", () -> world.recv(in, 2, INT, 0, 0));
        assertArrayEquals(new int[] {1, 2, 0}, in);
        Request[] all = {world.iSend(in, 0, 0), world.iRecv(in, 1, INT, 0, 0)};
        assertError(MPI.ERR_IN_STATUS, "requests[1]", () -> Request.waitAll(all));
        assertTrue(all[0].isNull() && all[1].isNull());
    }
}
