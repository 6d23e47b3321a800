package org.braidmpi.system.soak;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** What the soak's program does so that no rank is left waiting for one that a death has interrupted. */
final class Recovery {
    private Recovery() {}

    interface Work {
        void on(Intracomm comm) throws Exception;
    }

    /** Whether a death or a revocation is behind it, and no fault of Braid's. */
    static boolean isInterruption(Throwable thrown) {
        if (thrown instanceof MPIException error && error.getErrorClass() != MPI.ERR_IN_STATUS) {
            return List.of(MPI.ERR_PROC_FAILED, MPI.ERR_PROC_FAILED_PENDING, MPI.ERR_REVOKED)
                    .contains(error.getErrorClass());
        }
        return thrown.getCause() != null && isInterruption(thrown.getCause());
    }

    /**
     * A communicator that was being made when a rank died may exist at only some, so the parent's barrier comes first.
     */
    static void useAndFree(Intracomm parent, Intracomm made, Work work) throws MPIException {
        try (made) {
            revokeIfInterrupted(made, comm -> {
                parent.barrier();
                work.on(comm);
            });
        }
    }

    static void revokeIfInterrupted(Intracomm comm, Work work) throws MPIException {
        try {
            work.on(comm);
        } catch (Exception e) {
            if (isInterruption(e)) {
                comm.revoke();
            }
            if (e instanceof MPIException error) {
                throw error;
            }
            throw new IllegalStateException(e);
        }
    }

    /** Every living rank gets the same answer. */
    static boolean allSucceed(Comm comm, Work work) throws MPIException {
        int succeeded = 1;
        try {
            work.on(comm instanceof Intracomm within ? within : null);
        } catch (Exception e) {
            // Any error of a spawn may follow from a death in the other job.
            if (!isInterruption(e) && !(e instanceof MPIException error && error.getErrorClass() == MPI.ERR_SPAWN)) {
                throw new IllegalStateException(e);
            }
            comm.revoke();
            succeeded = 0;
        }
        try {
            return comm.agree(succeeded) == 1;
        } catch (MPIException e) {
            WrongResult.unlessEqual(MPI.ERR_PROC_FAILED, e.getErrorClass(), "the class of " + e.getMessage());
            return false;
        }
    }

    /** If the thread was interrupted by a death, the round's agreement will say so. */
    static void awaitEnd(Future<Void> thread) throws InterruptedException, ExecutionException {
        try {
            thread.get();
        } catch (ExecutionException e) {
            if (!isInterruption(e)) {
                throw e;
            }
        }
    }
}
