package org.braidmpi.system.survival;

import static org.braidmpi.system.survival.Scenarios.WORLD;
import static org.braidmpi.system.survival.Scenarios.assertRaises;
import static org.braidmpi.system.survival.Scenarios.awaitDeaths;
import static org.braidmpi.system.survival.Scenarios.die;
import static org.braidmpi.system.survival.Scenarios.dieIf;
import static org.braidmpi.system.survival.Scenarios.dieSoonIf;
import static org.braidmpi.system.survival.Scenarios.failedRanks;
import static org.braidmpi.system.survival.Scenarios.mayFail;
import static org.braidmpi.system.survival.Scenarios.parents;
import static org.braidmpi.system.survival.Scenarios.rank;
import static org.braidmpi.system.survival.Scenarios.shrinkTo;
import static org.braidmpi.system.survival.Scenarios.spawn;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import mpi.Comm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Status;

/** Twelve situations in which other implementations of ULFM have hung or lost an error. Each is for four ranks. */
final class KnownBugs {
    private static final int LONG = 1 << 20;

    private KnownBugs() {}

    static void survivorsLeaveFinalize() throws Exception {
        dieSoonIf(0);
    }

    static void aDeadRanksSlotTakesItsReplacement() throws Exception {
        dieIf(3);
        awaitDeaths(WORLD, 1);
        assertEquals(
                4,
                spawn(shrinkTo(3, WORLD), 1, KnownBugs.class, "replacement")
                        .merge(false)
                        .allReduce(1, MPI.SUM));
    }

    static void replacement() throws MPIException {
        assertEquals(4, parents().merge(true).allReduce(1, MPI.SUM));
    }

    static void twoDeathsThenAMergeThenASpawnedRankDies() throws Exception {
        dieIf(0);
        awaitDeaths(WORLD, 1);
        Intracomm three = shrinkTo(3, WORLD);
        three.agree(0);
        dieIf(2);
        assertRaises(MPI.ERR_PROC_FAILED, three::barrier);
        loseAChild(
                spawn(shrinkTo(2, three), 2, KnownBugs.class, "childThatMayDie").merge(false));
    }

    static void childThatMayDie() throws Exception {
        loseAChild(parents().merge(true));
    }

    private static void loseAChild(Intracomm all) throws Exception {
        assertEquals(4, all.allReduce(1, MPI.SUM));
        all.agree(0);
        if (all.getRank() == 3) {
            die();
        }
        assertRaises(MPI.ERR_PROC_FAILED, all::barrier);
        shrinkTo(3, all);
    }

    static void agreeOnARankNeverTalkedTo() throws Exception {
        dieIf(2);
        MPIException raised = assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.agree(~(1 << rank())));
        assertEquals(~0b1011, raised.getFlag());
        assertArrayEquals(new int[] {2}, failedRanks(WORLD));
        assertEquals(0, WORLD.ackFailed(0));
        assertEquals(1, WORLD.ackFailed(4));
        assertEquals(~0b1011, WORLD.agree(~(1 << rank())));
    }

    static void revokeInsideATwoLevelCollective() throws Exception {
        for (int count : new int[] {1, 100_000}) {
            Intracomm comm = WORLD.dup();
            double[] values = new double[count];
            for (int warmUp = 0; warmUp < 30; warmUp++) {
                comm.allReduce(values, count, MPI.DOUBLE, MPI.SUM);
            }
            WORLD.barrier();
            if (rank() == 3) {
                Thread.sleep(200);
                comm.revoke();
            }
            assertRaises(MPI.ERR_REVOKED, () -> comm.allReduce(values, count, MPI.DOUBLE, MPI.SUM));
            assertTrue(comm.isRevoked() && !WORLD.isRevoked());
            comm.free();
        }
        assertEquals(4, WORLD.allReduce(1, MPI.SUM));
    }

    /** Its job sets shared memory up at the first collective. */
    static void deathBeforeTheFirstCollective() throws Exception {
        dieSoonIf(1);
        assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.allReduce(1, MPI.SUM));
        shrinkTo(3, WORLD);
    }

    static void probesOfADeadSourceRaise() throws Exception {
        if (rank() == 1) {
            WORLD.sSend(new int[1], 1, MPI.INT, 0, 0);
        }
        if (rank() == 0) {
            WORLD.recv(new int[1], 1, MPI.INT, 1, 0);
        }
        dieSoonIf(1);
        for (int source : new int[] {1, MPI.ANY_SOURCE}) {
            assertRaises(MPI.ERR_PROC_FAILED, () -> {
                while (WORLD.iProbe(source, 0) == null) {
                    Thread.onSpinWait();
                }
            });
            assertRaises(MPI.ERR_PROC_FAILED, () -> new Message().imProbe(source, 0, WORLD));
            assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.probe(source, 0));
            assertRaises(MPI.ERR_PROC_FAILED, () -> WORLD.recv(new int[1], 1, MPI.INT, source, 0));
        }
    }

    static void aPendingReceiveCompletesAfterTheAcknowledgement() throws Exception {
        dieSoonIf(3);
        if (rank() == 1) {
            WORLD.recv(null, 0, MPI.INT, 0, 1);
            WORLD.send(new int[] {42}, 1, MPI.INT, 0, 0);
        } else if (rank() == 0) {
            int[] value = new int[1];
            Request receive = WORLD.iRecv(value, 1, MPI.INT, MPI.ANY_SOURCE, 0);
            Request[] all = {null, receive};
            assertRaises(MPI.ERR_PROC_FAILED_PENDING, receive::waitFor);
            assertRaises(MPI.ERR_PROC_FAILED_PENDING, receive::test);
            assertEquals(
                    1,
                    assertRaises(MPI.ERR_PROC_FAILED_PENDING, () -> Request.waitAny(all))
                            .getIndex());
            assertEquals(
                    1,
                    assertRaises(MPI.ERR_PROC_FAILED_PENDING, () -> Request.testAny(all))
                            .getIndex());
            for (Scenarios.Call call : List.<Scenarios.Call>of(
                    () -> Request.waitAll(all),
                    () -> Request.testAll(all),
                    () -> Request.waitSome(all),
                    () -> Request.testSome(all))) {
                assertEquals(
                        MPI.ERR_PROC_FAILED_PENDING,
                        assertRaises(MPI.ERR_IN_STATUS, call).getStatuses()[1].getError());
            }
            assertEquals(1, WORLD.ackFailed(1));
            assertFalse(receive.test());
            WORLD.send(null, 0, MPI.INT, 1, 1);
            assertEquals(1, receive.waitStatus().getSource());
            assertEquals(42, value[0]);
        }
    }

    static void aRevocationEndsALongSendAndOutranksADeath() throws Exception {
        dieIf(3);
        if (rank() == 0) {
            assertRaises(MPI.ERR_REVOKED, () -> WORLD.send(new byte[LONG], LONG, MPI.BYTE, 1, 0));
        } else if (rank() == 1) {
            WORLD.probe(0, 0);
            WORLD.recv(null, 0, MPI.INT, 2, 0);
            WORLD.revoke();
        } else {
            Scenarios.Call retried = () -> WORLD.recv(null, 0, MPI.INT, 3, 0);
            assertRaises(MPI.ERR_PROC_FAILED, retried);
            mayFail(() -> WORLD.send(null, 0, MPI.INT, 1, 0));
            while (assertThrows(MPIException.class, retried::run).getErrorClass() != MPI.ERR_REVOKED) {
                Thread.onSpinWait();
            }
        }
        assertRaises(MPI.ERR_REVOKED, () -> WORLD.send(null, 0, MPI.INT, MPI.PROC_NULL, 0));
        assertRaises(MPI.ERR_REVOKED, () -> WORLD.iProbe(0, 0));
        assertRaises(MPI.ERR_REVOKED, WORLD.iSend(new int[1], 1, MPI.INT, 0, 0)::waitFor);
        assertRaises(MPI.ERR_REVOKED, WORLD.iBarrier()::waitFor);
        assertRaises(MPI.ERR_REVOKED, WORLD::dup);
    }

    static void sendRecvWithOneDeadPeerRaises() throws Exception {
        dieIf(3);
        awaitDeaths(WORLD, 1);
        int[] in = new int[LONG];
        int[] out = new int[LONG];
        Arrays.fill(out, rank() + 1);
        Scenarios.Call shift =
                () -> WORLD.sendRecv(out, LONG, MPI.INT, rank() + 1, 0, in, LONG, MPI.INT, (rank() + 3) % 4, 0);
        if (rank() == 1) {
            shift.run();
        } else {
            assertRaises(MPI.ERR_PROC_FAILED, shift);
        }
        assertEquals(rank(), in[LONG - 1]);
    }

    static void manyThreadsWaitWhileANeighbourDiesUnderLoad() throws Exception {
        Intracomm copy = WORLD.dup();
        WORLD.agree(0);
        long busyUntil = System.nanoTime() + 300_000_000;
        while (rank() % 2 == 1 && System.nanoTime() < busyUntil) {
            System.gc();
        }
        dieIf(1);
        List<Scenarios.Call> waits = List.of(
                () -> WORLD.recv(null, 0, MPI.INT, 1, 0),
                () -> WORLD.recv(null, 0, MPI.INT, MPI.ANY_SOURCE, 1),
                () -> WORLD.sSend(null, 0, MPI.INT, 1, 2),
                () -> WORLD.probe(1, 3),
                () -> copy.iBarrier().waitFor(),
                WORLD::barrier);
        CompletableFuture<Status> future =
                WORLD.iRecv(new int[1], 1, MPI.INT, 1, 4).toFuture();
        List<FutureTask<MPIException>> threads = new ArrayList<>();
        for (Scenarios.Call wait : waits) {
            threads.add(new FutureTask<>(() -> assertRaises(MPI.ERR_PROC_FAILED, wait)));
            new Thread(threads.get(threads.size() - 1)).start();
        }
        for (FutureTask<MPIException> thread : threads) {
            thread.get();
        }
        assertInstanceOf(
                MPIException.class,
                assertThrows(ExecutionException.class, future::get).getCause());
        assertArrayEquals(new int[] {1}, failedRanks(WORLD));
    }

    /** It needs no flag, and takes any number of ranks from 2. */
    static void intercommunicatorsAgreeAndShrinkWithNoDeath() throws Exception {
        int side = rank() % 2;
        Intercomm inter = WORLD.createIntercomm(WORLD.split(side, 0), 0, 1 - side, 0);
        assertEquals(side == 0 ? 0b1001 : 0b0101, inter.agree(side == 0 ? rank() == 0 ? 0b0101 : 0b0111 : 0b1001));
        int[] flag = {rank() == 1 ? 6 : 7};
        Request agreeing = WORLD.iAgree(flag);
        Intercomm same = inter.iShrink();
        inter.revoke();
        Request.waitAll(new Request[] {same.getRequest(), agreeing});
        assertEquals(6, flag[0]);
        assertEquals(MPI.CONGRUENT, Comm.compare(inter, same));
        assertEquals(WORLD.getSize(), inter.shrink().merge(false).allReduce(1, MPI.SUM));
        assertEquals(0, same.getFailed().getSize());
    }
}
