package mpi;

import static mpi.IntData.assertHolds;
import static mpi.IntData.ints;
import static mpi.MPI.INT;
import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.Buffer;
import java.util.List;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PointToPointTest {
    private static final int MODES = 4;

    @ParameterizedTest
    @CsvSource({"sm, 64k", "sm, 0", "tcp, 64k"})
    void everyModeFormAndStorage(String btl, String eagerLimit) {
        Ranks.run(2, Settings.DEFAULTS.with("btl", btl).with("pml_eager_limit", eagerLimit), world -> {
            byte[] attached = new byte[1 << 20];
            MPI.attachBuffer(attached);
            for (IntData kind : IntData.values()) {
                for (int n : new int[] {0, 5, 40_000}) {
                    for (int way = 0; way < 3 * MODES; way++) {
                        exchange(world, kind, n, way);
                    }
                }
            }
            assertSame(attached, MPI.detachBuffer());
            assertError(MPI.ERR_BUFFER, "none is attached", () -> world.bSend(new int[10_000], 10_000, INT, 0, 0));
        });
    }

    /** The receive starts first, as a ready send needs. */
    private static void exchange(Intracomm world, IntData kind, int n, int way) throws MPIException {
        int other = 1 - world.getRank();
        Object in = kind.blank(n + 2);
        Request receive;
        if (way % 2 == 0) {
            receive = in instanceof Buffer nio
                    ? world.iRecv(nio, n + 1, INT, other, way)
                    : world.iRecv(in, n + 1, INT, MPI.ANY_SOURCE, way);
        } else {
            receive = started(
                    in instanceof Buffer nio
                            ? world.recvInit(nio, n + 1, INT, other, MPI.ANY_TAG)
                            : world.recvInit(in, n + 1, INT, other, way));
        }
        world.barrier();
        send(world, kind.of(ints(n, i -> i + way)), n, other, way).waitFor();
        Status status = receive.waitStatus();
        assertEquals(List.of(other, way, n), List.of(status.getSource(), status.getTag(), status.getCount(INT)));
        assertHolds(ints(n + 2, i -> i < n ? i + way : -1), in);
        assertEquals(way % 2 == 0, receive.isNull());
    }

    private static Request send(Comm comm, Object data, int n, int dest, int way) throws MPIException {
        switch (way) {
            case 0 -> comm.send(data, n, INT, dest, way);
            case 1 -> comm.sSend(data, n, INT, dest, way);
            case 2 -> comm.bSend(data, n, INT, dest, way);
            case 3 -> comm.rSend(data, n, INT, dest, way);
            default -> {
                return switch (way) {
                    case 4 ->
                        data instanceof Buffer nio
                                ? comm.iSend(nio, n, INT, dest, way)
                                : comm.iSend(data, n, INT, dest, way);
                    case 5 ->
                        data instanceof Buffer nio
                                ? comm.isSend(nio, n, INT, dest, way)
                                : comm.isSend(data, n, INT, dest, way);
                    case 6 ->
                        data instanceof Buffer nio
                                ? comm.ibSend(nio, n, INT, dest, way)
                                : comm.ibSend(data, n, INT, dest, way);
                    case 7 ->
                        data instanceof Buffer nio
                                ? comm.irSend(nio, n, INT, dest, way)
                                : comm.irSend(data, n, INT, dest, way);
                    case 8 ->
                        started(
                                data instanceof Buffer nio
                                        ? comm.sendInit(nio, n, INT, dest, way)
                                        : comm.sendInit(data, n, INT, dest, way));
                    case 9 ->
                        started(
                                data instanceof Buffer nio
                                        ? comm.sSendInit(nio, n, INT, dest, way)
                                        : comm.sSendInit(data, n, INT, dest, way));
                    case 10 ->
                        started(
                                data instanceof Buffer nio
                                        ? comm.bSendInit(nio, n, INT, dest, way)
                                        : comm.bSendInit(data, n, INT, dest, way));
                    case 11 ->
                        started(
                                data instanceof Buffer nio
                                        ? comm.rSendInit(nio, n, INT, dest, way)
                                        : comm.rSendInit(data, n, INT, dest, way));

                    default -> throw new AssertionError(way);
                };
            }
        }
        return MPI.REQUEST_NULL;
    }

    private static Request started(Prequest request) throws MPIException {
        request.start();
        return request;
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void ringsAndProcNull(Intracomm world) throws Exception {
        int me = world.getRank();
        int left = (me + 2) % 3;
        for (int n : new int[] {1, 300_000}) {
            int[] data = ints(n, i -> me + i);
            int[] in = new int[n];
            assertEquals(
                    left,
                    world.sendRecv(data, n, INT, (me + 1) % 3, 1, in, n, INT, left, 1)
                            .getSource());
            world.sendRecvReplace(data, n, INT, (me + 1) % 3, 2, left, 2);
            assertHolds(ints(n, i -> left + i), in);
            assertHolds(in, data);
        }
        int[] untouched = {9};
        world.send(null, 1, INT, MPI.PROC_NULL, 0);
        Status none = world.recv(untouched, 1, INT, MPI.PROC_NULL, 4);
        assertEquals(
                List.of(MPI.PROC_NULL, MPI.ANY_TAG, 0, 9),
                List.of(none.getSource(), none.getTag(), none.getCount(INT), untouched[0]));
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void bothSendFirstAndManyAreReceivedLastFirst(Intracomm world) throws Exception {
        int other = 1 - world.getRank();
        world.send(new byte[64 << 10], other, 0);
        assertEquals(64 << 10, world.recv(new byte[64 << 10], other, 0).getCount(MPI.BYTE));
        Request[] sends = new Request[100_000];
        int[] value = new int[1];
        for (int i = 0; other == 1 && i < sends.length; i++) {
            sends[i] = world.iSend(new int[] {i}, other, i);
        }
        for (int i = sends.length - 1; other == 0 && i >= 0; i--) {
            world.recv(value, other, i);
            assertEquals(i, value[0]);
        }
        Request.waitAll(sends);
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void probesAndMatchedProbes(Intracomm world) throws Exception {
        Message message = new Message();
        assertNull(world.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG));
        assertNull(message.imProbe(0, 0, world));
        for (int tag = 1; tag <= 3; tag++) {
            world.send(ints(tag, i -> 7), 0, tag);
        }
        assertEquals(2, world.probe(0, 2).getCount(INT));
        assertEquals(1, message.mProbe(MPI.ANY_SOURCE, MPI.ANY_TAG, world).getTag());
        assertEquals(2, world.iProbe(0, MPI.ANY_TAG).getTag());
        int[] in = new int[3];
        assertEquals(1, message.mRecv(in, 3, INT).getCount(INT));
        assertTrue(message.isNull());
        assertError(MPI.ERR_REQUEST, "message is null", () -> message.mRecv(in, 3, INT));
        message.imProbe(0, 3, world);
        message.imRecv(in, 3, INT).waitFor();
        assertHolds(new int[] {7, 7, 7}, in);
        message.mProbe(0, 2, world);
        assertEquals(2, message.imRecv(MPI.newIntBuffer(2), 2, INT).waitStatus().getTag());
        message.mProbe(MPI.PROC_NULL, 0, world);
        assertTrue(message.isNoProc());
        assertEquals(MPI.PROC_NULL, message.mRecv(null, 0, INT).getSource());
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void statusCountsAndPacking(Intracomm world) throws Exception {
        byte[] packed = new byte[world.packSize(3, INT)];
        assertEquals(12, world.pack(new int[] {1, 2, 3}, 3, INT, packed, 0));
        world.send(packed, 12, MPI.PACKED, 0, 0);
        Status status = world.recv(packed, 12, MPI.PACKED, 0, 0);
        int[] last = new int[2];
        assertEquals(12, world.unpack(packed, 4, last, 2, INT));
        assertHolds(new int[] {2, 3}, last);
        assertEquals(MPI.UNDEFINED, status.getCount(MPI.INT2));
        assertEquals(3, status.getElements(MPI.INT2));
        status.setElements(MPI.INT2, 4);
        assertEquals(2, status.getCount(MPI.INT2));
        status.setElementsX(INT, new Count(1L << 33));
        assertEquals(MPI.UNDEFINED, status.getElements(INT));
        assertEquals(1L << 33, status.getElementsX(INT).getCount());
        assertTrue(new Count(1L << 35).equals(status.getElementsX(MPI.BYTE)));
        status.setCancelled(true);
        assertTrue(status.isCancelled());
        assertEquals(MPI.SUCCESS, status.getError());
    }
}
