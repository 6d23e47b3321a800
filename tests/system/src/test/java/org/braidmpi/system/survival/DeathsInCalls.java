package org.braidmpi.system.survival;

import static org.braidmpi.system.survival.Scenarios.WORLD;
import static org.braidmpi.system.survival.Scenarios.assertRaises;
import static org.braidmpi.system.survival.Scenarios.awaitDeaths;
import static org.braidmpi.system.survival.Scenarios.die;
import static org.braidmpi.system.survival.Scenarios.dieIf;
import static org.braidmpi.system.survival.Scenarios.dieSoonIf;
import static org.braidmpi.system.survival.Scenarios.mayFail;
import static org.braidmpi.system.survival.Scenarios.parents;
import static org.braidmpi.system.survival.Scenarios.rank;
import static org.braidmpi.system.survival.Scenarios.shrinkTo;
import static org.braidmpi.system.survival.Scenarios.spawn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.File;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Win;

/** A rank dies while the others need it in each sort of call. Each is for four ranks. */
final class DeathsInCalls {
    private DeathsInCalls() {}

    static void whatArrivedWholeIsStillReceivedAndAWaitForAllReturnsEarly() throws Exception {
        if (rank() == 1) {
            WORLD.send(new int[] {7}, 1, MPI.INT, 0, 0);
            WORLD.iSend(new byte[1 << 22], 1 << 22, MPI.BYTE, 0, 1);
            WORLD.recv(null, 0, MPI.INT, 0, 0);
            die();
        } else if (rank() == 0) {
            Message claimed = new Message();
            claimed.mProbe(1, 1, WORLD);
            Request[] requests = {WORLD.iRecv(new int[1], 1, MPI.INT, 2, 0), WORLD.iRecv(new int[1], 1, MPI.INT, 1, 5)};
            WORLD.send(null, 0, MPI.INT, 1, 0);
            MPIException raised = assertRaises(MPI.ERR_IN_STATUS, () -> Request.waitAll(requests));
            assertEquals(
                    List.of(1, MPI.ERR_PENDING, MPI.ERR_PROC_FAILED),
                    List.of(raised.getIndex(), raised.getStatuses()[0].getError(), raised.getStatuses()[1].getError()));
            int[] value = new int[1];
            WORLD.recv(value, 1, MPI.INT, 1, 0);
            assertEquals(7, value[0]);
            assertRaises(MPI.ERR_PROC_FAILED, () -> claimed.mRecv(new byte[1 << 22], 1 << 22, MPI.BYTE));
            assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.send(value, 1, MPI.INT, 1, 0));
            WORLD.send(null, 0, MPI.INT, 2, 0);
            requests[0].waitFor();
        } else if (rank() == 2) {
            WORLD.recv(null, 0, MPI.INT, 0, 0);
            WORLD.send(new int[1], 1, MPI.INT, 0, 0);
        }
    }

    static void collectivesOfEveryFormRaise() throws Exception {
        for (int warmUp = 0; warmUp < 50; warmUp++) {
            WORLD.barrier();
        }
        Intracomm freed = WORLD.dup();
        WORLD.agree(0);
        dieSoonIf(0);
        Request inLane = WORLD.iAllReduce(new int[1], 1, MPI.INT, MPI.SUM);
        Request byMessages = freed.iAllReduce(new int[100_000], 100_000, MPI.INT, MPI.SUM);
        freed.free();
        Intracomm copy = WORLD.iDup();
        assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.allReduce(1.0, MPI.SUM));
        for (Request request : List.of(inLane, byMessages, copy.getRequest())) {
            assertRaises(MPI.ERR_PROC_FAILED, request::waitFor);
        }
        WORLD.ackFailed(1);
        assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.bcast(1, 1));
        assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.split(0, 0));
        assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.createGroup(WORLD.getGroup(), 0));
        assertEquals(
                3,
                WORLD.createGroup(Group.difference(WORLD.getGroup(), WORLD.getFailed()), 1)
                        .allReduce(1, MPI.SUM));
    }

    static void aLockWhoseHolderDiedRaisesAndTheWindowIsFreed() throws Exception {
        Win locked = Win.allocate(8, 1, MPI.INFO_NULL, WORLD);
        Win posted = new Win(new long[1], 1, 1, MPI.INFO_NULL, WORLD);
        locked.setErrhandler(MPI.ERRORS_RETURN);
        posted.setErrhandler(MPI.ERRORS_RETURN);
        if (rank() == 2) {
            locked.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
        }
        WORLD.agree(0);
        dieSoonIf(2);
        if (rank() == 0) {
            posted.post(WORLD.getGroup().incl(new int[] {2}), 0);
            assertRaises(MPI.ERR_PROC_FAILED, posted::waitFor);
        } else {
            assertRaises(
                    MPI.ERR_PROC_FAILED, () -> locked.lock(rank() == 1 ? MPI.LOCK_SHARED : MPI.LOCK_EXCLUSIVE, 1, 0));
        }
        assertRaises(MPI.ERR_PROC_FAILED, () -> posted.fence(0));
        // In any order with the recovery, since it waits for nobody.
        if (rank() == 0) {
            locked.free();
        }
        Intracomm alive = shrinkTo(3, WORLD);
        locked.close();
        posted.free();
        assertTrue(locked.isNull() && posted.isNull());
        Win.allocate(8, 1, MPI.INFO_NULL, alive).free();
    }

    static void aFileRaisesAndCloses() throws Exception {
        File file = new File(WORLD, "scratch", MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        file.writeShared(new int[1], 1, MPI.INT);
        WORLD.agree(0);
        dieSoonIf(0);
        Request started = file.iWriteAtAll(rank() * 4L, new int[1], 1, MPI.INT);
        assertRaises(MPI.ERR_PROC_FAILED, () -> file.writeOrdered(new int[1], 1, MPI.INT));
        assertRaises(MPI.ERR_PROC_FAILED, started::waitFor);
        assertRaises(MPI.ERR_PROC_FAILED, file::sync);
        assertRaises(MPI.ERR_PROC_FAILED, () -> file.writeShared(new int[1], 1, MPI.INT));
        file.writeAt(0, new int[1], 1, MPI.INT);
        file.close();
    }

    static void childrenOutliveTheRootThatSpawnedThem() throws Exception {
        Intercomm children = spawn(WORLD, 2, DeathsInCalls.class, "orphan");
        children.agree(0);
        dieIf(0);
        outliveRoot(children, 3, 2);
    }

    static void orphan() throws Exception {
        Intercomm parents = parents();
        parents.agree(0);
        outliveRoot(parents, 2, 3);
        // Long after the parents have finished.
        Thread.sleep(700);
    }

    private static void outliveRoot(Intercomm others, int local, int remote) throws Exception {
        awaitDeaths(others, 1);
        assertRaises(MPI.ERR_PROC_FAILED, others::barrier);
        Intercomm alive = others.shrink();
        assertEquals(List.of(local, remote), List.of(alive.getSize(), alive.getRemoteSize()));
        assertEquals(5, alive.merge(local == 2).allReduce(1, MPI.SUM));
        others.disconnect();
    }

    static void theJobSucceedsIfOnlyASpawnedRankFinishes() throws Exception {
        Intercomm child = spawn(WORLD, 1, DeathsInCalls.class, "lastOne");
        mayFail(() -> child.agree(0));
        die();
    }

    static void lastOne() throws Exception {
        Intercomm parents = parents();
        mayFail(() -> parents.agree(0));
        awaitDeaths(parents, 4);
        assertTrue(parents.shrink().isNull());
    }

    static void aWaitInAcceptEndsWithAMember() throws Exception {
        String port = rank() == 0 ? Intracomm.openPort() : null;
        dieSoonIf(1);
        assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.accept(port, 0));
    }

    static void allDie() {
        die();
    }

    static void theDefaultHandlerIsStillFatal() throws Exception {
        WORLD.setErrhandler(MPI.ERRORS_ARE_FATAL);
        dieIf(1);
        WORLD.barrier();
    }

    static void aDeadlockAmongSurvivorsIsFound() throws Exception {
        dieIf(0);
        awaitDeaths(WORLD, 1);
        Intracomm alive = WORLD.shrink();
        if (alive.getRank() == 0) {
            alive.agree(0);
        }
        alive.recv(null, 0, MPI.INT, 0, 0);
    }

    static void objectsTravelAfterTheWorldIsRevoked() throws Exception {
        dieIf(3);
        WORLD.revoke();
        MPI.COMM_SELF.revoke();
        awaitDeaths(WORLD, 1);
        Intracomm alive = shrinkTo(3, WORLD);
        for (int message = 0; message < 3; message++) {
            assertEquals(List.of("0", "1", "2"), alive.allGatherObjects(Integer.toString(rank())));
        }
    }

    static void aRevocationEndsTheMakingOfAWindowAndOfAFile() throws Exception {
        for (boolean ofFile : new boolean[] {false, true}) {
            Intracomm parent = WORLD.dup();
            WORLD.agree(0);
            if (rank() == 3) {
                Thread.sleep(200);
                parent.revoke();
            } else if (ofFile) {
                assertRaises(MPI.ERR_REVOKED, () -> new File(parent, "never-opened", MPI.MODE_RDONLY));
            } else {
                assertRaises(MPI.ERR_REVOKED, () -> Win.allocate(8, 1, MPI.INFO_NULL, parent));
            }
            WORLD.agree(0);
        }
    }

    static void aRankThatComputesMayYetRevoke() throws Exception {
        if (rank() == 3) {
            // Longer than a deadlock takes to be reported.
            Thread.sleep(5000);
            WORLD.revoke();
        } else {
            assertRaises(MPI.ERR_REVOKED, () -> WORLD.recv(null, 0, MPI.INT, (rank() + 1) % 3, 0));
        }
    }

    static void nothingReachesTheMemoryOfAFreedWindow() throws Exception {
        int length = 4 << 20;
        ByteBuffer memory = MPI.newByteBuffer(length);
        Win window = new Win(memory, length, 1, MPI.INFO_NULL, WORLD);
        window.setErrhandler(MPI.ERRORS_RETURN);
        byte[] ones = new byte[length];
        Arrays.fill(ones, (byte) 1);
        WORLD.agree(0);
        dieSoonIf(1);
        assertRaises(MPI.ERR_PROC_FAILED, () -> {
            while (true) {
                window.fence(0);
                window.put(ones, length, MPI.BYTE, rank() == 0 ? 2 : 0, 0, length, MPI.BYTE);
            }
        });
        window.free();
        memory.put(0, new byte[length]);
        shrinkTo(3, WORLD);
        assertEquals(ByteBuffer.allocate(length), memory);
    }

    static void aDisconnectDoesNotWaitForAMessageThatNobodyWillReceive() throws Exception {
        Intracomm comm = WORLD.dup();
        if (rank() == 0) {
            comm.iSend(new byte[1 << 20], 1 << 20, MPI.BYTE, 1, 0);
        }
        WORLD.agree(0);
        dieSoonIf(3);
        comm.disconnect();
        shrinkTo(3, WORLD);
    }

    /** Until the test has cut a host off, or a network. Each survivor prints how many are left. */
    static void reduceUntilARankIsLost() throws Exception {
        int[] blocks = new int[4];
        WORLD.allToAll(new int[4], 1, MPI.INT, blocks, 1, MPI.INT);
        System.out.println("ready");
        mayFail(() -> {
            while (WORLD.allReduce(1, MPI.SUM) == 4) {
                WORLD.allToAll(new int[4], 1, MPI.INT, blocks, 1, MPI.INT);
            }
        });
        int left = 4;
        for (Intracomm alive = WORLD; left == 4 || !works(alive); left = alive.getSize()) {
            alive = alive.shrink();
        }
        System.out.println(left + " left");
    }

    private static boolean works(Intracomm comm) throws Exception {
        int size = comm.getSize();
        mayFail(() -> comm.allToAll(new int[size], 1, MPI.INT, new int[size], 1, MPI.INT));
        try {
            return comm.agree(1) == 1;
        } catch (MPIException e) {
            return false;
        }
    }
}
