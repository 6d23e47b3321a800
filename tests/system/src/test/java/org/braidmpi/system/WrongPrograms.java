package org.braidmpi.system;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Mistakes that learners make. The report must name each line that ends in "// here". */
final class WrongPrograms {
    private static final Intracomm WORLD = MPI.COMM_WORLD;
    private static final int LONG = 100_000;

    private final int rank = WORLD.getRank();
    private final int size = WORLD.getSize();
    private final int[] one = new int[1];
    private final int[] many = new int[LONG];

    /** What the report must say. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
        String[] value();

        int ranks() default 2;

        boolean threads() default false;

        /** Where some ranks are stuck even without the others, the report waits only half of this for the rest. */
        int patienceMillis() default 200;
    }

    private WrongPrograms() throws MPIException {}

    public static void main(String[] arguments) throws Throwable {
        java.lang.reflect.Method program = WrongPrograms.class.getDeclaredMethod(arguments[0]);
        MPI.InitThread(
                arguments, program.getAnnotation(Says.class).threads() ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
        try {
            program.invoke(new WrongPrograms());
        } catch (java.lang.reflect.InvocationTargetException e) {
            throw e.getCause();
        }
        MPI.Finalize();
    }

    @Says({"rank 1 is in waitFor", "waits for rank 0 to take part", "rank 0 has already called Finalize"})
    static void onlyOneRankStartsADup() throws MPIException {
        if (MPI.COMM_WORLD.getRank() == 1) {
            MPI.COMM_WORLD.iDup().getRequest().waitFor(); // here
        }
    }

    @Says({
        "deadlock: ranks 0-1",
        "ranks 0-1 are in recv",
        "rank 0 waits for a message from rank 1 with tag 0 on MPI_COMM_WORLD"
    })
    void bothReceiveFirst() throws MPIException {
        WORLD.recv(one, 1, MPI.INT, 1 - rank, 0); // here
        WORLD.send(one, 1, MPI.INT, 1 - rank, 0);
    }

    @Says({"deadlock", "rank 0 waits for rank 1 to receive 400000 bytes", "more than 65536 bytes", "use sendRecv"})
    void bothSendALongMessageFirst() throws MPIException {
        WORLD.send(many, LONG, MPI.INT, 1 - rank, 0); // here
        WORLD.recv(many, LONG, MPI.INT, 1 - rank, 0);
    }

    @Says(
            ranks = 8,
            value = {
                "deadlock: ranks 0-7",
                "ranks 0-7 are in sSend",
                "a synchronous send waits",
                "and 4 more like these"
            })
    void aRingOfSynchronousSends() throws MPIException {
        WORLD.sSend(one, 1, MPI.INT, (rank + 1) % size, 0); // here
        WORLD.recv(one, 1, MPI.INT, (rank + size - 1) % size, 0);
    }

    @Says({"deadlock", "near miss: rank 1 asks for tag 2, but rank 0 sent it a message with tag 1"})
    void theTagsDiffer() throws MPIException {
        if (rank == 0) {
            WORLD.send(one, 1, MPI.INT, 1, 1);
        } else {
            WORLD.recv(one, 1, MPI.INT, 0, 2); // here
        }
    }

    @Says(
            ranks = 3,
            value = {"deadlock", "asks for a message from rank 1, but rank 0 sent it a message with that tag"})
    void theSourceIsWrong() throws MPIException {
        if (rank == 0) {
            WORLD.send(one, 1, MPI.INT, 2, 0);
        } else if (rank == 2) {
            WORLD.recv(one, 1, MPI.INT, 1, 0); // here
        }
    }

    @Says({"deadlock", "asks for a message on MPI_COMM_WORLD, but rank 0 sent it a message on copy"})
    void theCommunicatorsDiffer() throws MPIException {
        Comm copy = WORLD.dup();
        copy.setName("copy");
        if (rank == 0) {
            copy.send(one, 1, MPI.INT, 1, 0);
        } else {
            WORLD.recv(one, 1, MPI.INT, 0, 0); // here
        }
    }

    @Says(
            ranks = 4,
            value = {"deadlock: rank 0", "from any rank", "ranks 1-3 have already called Finalize"})
    void theMasterCountsItselfAmongTheWorkers() throws MPIException {
        for (int i = 0; rank == 0 && i < size; i++) {
            WORLD.recv(one, 1, MPI.INT, MPI.ANY_SOURCE, 0); // here
        }
        if (rank != 0) {
            WORLD.send(one, 1, MPI.INT, 0, 0);
        }
    }

    @Says(
            ranks = 4,
            patienceMillis = 2000,
            value = {
                "deadlock",
                "ranks 1-3 wait for a message from rank 0 with any tag",
                "rank 0 has already called Finalize"
            })
    void theWorkersAreNeverToldToStop() throws MPIException {
        if (rank != 0) {
            WORLD.recv(one, 1, MPI.INT, 0, MPI.ANY_TAG); // here
        }
    }

    @Says(
            ranks = 3,
            value = {"deadlock", "rank 0 waits for a message from itself"})
    void aLoopOverAllRanksIncludesThisOne() throws MPIException {
        for (int source = 0; rank == 0 && source < size; source++) {
            WORLD.recv(one, 1, MPI.INT, source, 0); // here
        }
    }

    @Says(
            ranks = 1,
            value = {"deadlock: rank 0", "waits for itself to receive"})
    void aLongSendToSelf() throws MPIException {
        WORLD.send(many, LONG, MPI.INT, 0, 0); // here
    }

    @Says(
            ranks = 3,
            value = {"deadlock", "rank 0 is in barrier", "already called Finalize"})
    void aBarrierInsideAnIf() throws MPIException {
        if (rank == 0) {
            WORLD.barrier(); // here
        }
    }

    @Says({"deadlock", "rank 0 called bcast with root 0, which rank 1 has not", "every rank must make that call"})
    void aBroadcastIsReceivedWithRecv() throws MPIException {
        if (rank == 0) {
            WORLD.bcast(one, 1, MPI.INT, 0);
        } else {
            WORLD.recv(one, 1, MPI.INT, 0, 0); // here
        }
    }

    @Says(
            ranks = 3,
            value = {"deadlock", "rank 0 is in reduce", "collective number 1 on MPI_COMM_WORLD"})
    void onlyTheRootReduces() throws MPIException {
        if (rank == 0) {
            WORLD.reduce(one, 1, MPI.INT, MPI.SUM, 0); // here
        }
    }

    @Says(
            ranks = 4,
            value = {"deadlock", "rank 3 is in allReduce", "collective number 41"})
    void oneRankIteratesLonger() throws MPIException {
        for (int i = 0; i < (rank == 3 ? 41 : 40); i++) {
            WORLD.allReduce(one, 1, MPI.INT, MPI.SUM); // here
        }
    }

    @Says({"mismatched collectives", "rank 0 called bcast with root 0", "rank 1 called bcast with root 1"})
    void eachRankThinksItIsTheRoot() throws MPIException {
        WORLD.bcast(one, 1, MPI.INT, rank);
    }

    @Says({"mismatched collectives", "rank 0 called bcast with root 1", "rank 1 called bcast with root 0"})
    void eachRankThinksTheOtherIsTheRoot() throws MPIException {
        WORLD.bcast(one, 1, MPI.INT, 1 - rank); // here
    }

    @Says({"mismatched collectives", "rank 0 called barrier", "rank 1 called allReduce"})
    void theCollectivesComeInAnotherOrder() throws MPIException {
        if (rank == 0) {
            WORLD.barrier();
        }
        WORLD.allReduce(one, 1, MPI.INT, MPI.SUM);
        if (rank == 1) {
            WORLD.barrier();
        }
    }

    @Says({"rank 0", "rank 1", "bcast with root 0", "gather with root 0"})
    void theCallsDifferLateInTheRun() throws MPIException {
        for (int i = 0; i < 100; i++) {
            WORLD.barrier();
        }
        if (rank == 0) {
            WORLD.bcast(one, 1, MPI.INT, 0);
        } else {
            WORLD.gather(one, 1, MPI.INT, 0);
        }
    }

    @Says({"deadlock", "are in waitFor", "a message from rank 1 with tag 0"})
    void theWaitComesBeforeTheSend() throws MPIException {
        WORLD.iRecv(one, 1, MPI.INT, 1 - rank, 0).waitFor(); // here
        WORLD.send(one, 1, MPI.INT, 1 - rank, 0);
    }

    @Says({"deadlock", "rank 0 is in waitAny", "with tag 1 on MPI_COMM_WORLD, or a message from rank 1 with tag 2"})
    void noneOfSeveralRequestsCanFinish() throws MPIException {
        if (rank == 0) {
            Request[] requests = {WORLD.iRecv(one, 1, MPI.INT, 1, 1), WORLD.iRecv(many, 1, MPI.INT, 1, 2)};
            Request.waitAny(requests); // here
        }
    }

    @Says({"deadlock", "are in probe"})
    void bothProbeFirst() throws MPIException {
        WORLD.probe(MPI.ANY_SOURCE, MPI.ANY_TAG); // here
    }

    @Says({"deadlock", "rank 0 is in barrier", "rank 1 is in recv"})
    void theBarrierComesBeforeTheSend() throws MPIException {
        if (rank == 0) {
            WORLD.barrier(); // here
            WORLD.send(one, 1, MPI.INT, 1, 0);
        } else {
            WORLD.recv(one, 1, MPI.INT, 0, 0); // here
            WORLD.barrier();
        }
    }

    @Says(
            ranks = 4,
            value = {"deadlock", "rank 1 waits for a message from rank 3 (rank 1 there)"})
    void aWorldRankIsUsedInASplit() throws MPIException {
        Comm half = WORLD.split(rank % 2, rank);
        if (rank == 1) {
            half.recv(one, 1, MPI.INT, 1, 0); // here
        }
    }

    @Says(
            ranks = 3,
            value = {"deadlock", "rank 0 is in split", "to take part in split"})
    void notEveryRankSplits() throws MPIException {
        if (rank == 0) {
            WORLD.split(0, 0); // here
        }
    }

    @Says({"deadlock", "are in detachBuffer"})
    void theBufferIsDetachedBeforeTheReceive() throws MPIException {
        MPI.attachBuffer(new byte[8 * LONG]);
        WORLD.bSend(many, LONG, MPI.INT, 1 - rank, 0);
        MPI.detachBuffer(); // here
    }

    @Says(
            ranks = 3,
            value = {"deadlock: ranks 1-2", "rank 0 was still running"})
    void twoRanksAreStuckWhileAThirdWorks() throws Exception {
        if (rank == 0) {
            Thread.sleep(4000);
        } else {
            WORLD.recv(one, 1, MPI.INT, 3 - rank, 0); // here
        }
    }

    @Says({"deadlock: ranks 0-1", "are in lock", "rank 0 waits for an exclusive lock on rank 1, which another"})
    void locksAreTakenInOppositeOrders() throws MPIException {
        Win win = Win.allocate(8, 1, MPI.INFO_NULL, WORLD);
        win.lock(MPI.LOCK_EXCLUSIVE, rank, 0);
        WORLD.barrier();
        win.lock(MPI.LOCK_EXCLUSIVE, 1 - rank, 0); // here
    }

    @Says({"deadlock: ranks 0-1", "rank 1 is in lockAll", "a shared lock on rank 0 (rank 1 of the window)"})
    void theHolderOfALockWaitsForTheRankThatWantsIt() throws MPIException {
        Win win = new Win(one, 1, 1, MPI.INFO_NULL, WORLD.split(0, -rank));
        if (rank == 0) {
            win.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
            WORLD.sendRecv(one, 1, MPI.INT, 1, 0, many, 1, MPI.INT, 1, 0);
        } else {
            WORLD.recv(many, 1, MPI.INT, 0, 0);
            win.lockAll(0); // here
        }
    }

    @Says({"deadlock: ranks 0-1", "are in complete", "rank 0 waits for rank 1 to call post"})
    void bothStartBeforeTheyPost() throws MPIException {
        Win win = Win.allocate(8, 1, MPI.INFO_NULL, WORLD);
        win.start(WORLD.getGroup().excl(new int[] {rank}), 0);
        win.complete(); // here
    }

    @Says(
            ranks = 3,
            value = {"deadlock: ranks 0, 2", "rank 0 is in waitFor", "waits for rank 2 to call complete", "in fence"})
    void oneOriginCallsFenceWhereTheTargetPosted() throws MPIException {
        Win win = new Win(one, 1, 1, MPI.INFO_NULL, WORLD);
        if (rank == 0) {
            win.post(WORLD.getGroup().excl(new int[] {0}), 0);
            win.waitFor(); // here
        } else if (rank == 1) {
            win.start(WORLD.getGroup().incl(new int[] {0}), 0);
            win.complete();
        } else {
            win.fence(0); // here
        }
    }

    @Says(
            threads = true,
            value = {"deadlock: ranks 0-1", "with tag 5"})
    void mainJoinsTheThreadThatWaitsForIt() throws Exception {
        Thread listener = new Thread(() -> {
            try {
                WORLD.recv(one, 1, MPI.INT, 1 - rank, 5); // here
            } catch (MPIException | RuntimeException e) {
                // The job has ended.
            }
        });
        listener.start();
        listener.join();
        WORLD.send(one, 1, MPI.INT, 1 - rank, 5);
    }
}
