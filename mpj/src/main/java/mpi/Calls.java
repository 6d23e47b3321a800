package mpi;

import java.util.function.Supplier;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.ErrorMode;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.RankSlot;
import org.jspecify.annotations.Nullable;

/** The edge of every call: finding the rank, entering its gate, and turning an error into the exception. */
final class Calls {
    private Calls() {}

    /** The calling thread's rank, or null outside Init and Finalize. */
    static @Nullable Rank openRank() {
        Rank rank = RankSlot.current().rank();
        return rank != null && rank.isOpen() ? rank : null;
    }

    static Rank rank(String call) {
        Rank rank = RankSlot.current().rank();
        if (rank == null) {
            throw new MPIException(call + " was called before MPI.Init");
        }
        return open(rank, call);
    }

    static Rank open(Rank rank, String call) {
        if (rank.isOpen()) {
            return rank;
        }
        throw new MPIException(rank.describe() + ": " + call
                + (openRank() == null
                        ? " was called after MPI.Finalize"
                        : " was called on an object that was made before the last MPI.Finalize"));
    }

    /** Ends the job if it cannot go on, or else returns the exception to throw. */
    static MPIException raise(@Nullable Rank rank, String call, MpiError error) {
        if (rank != null && !rank.isOpen()) {
            // As in MPJ Express, whose programs leave a thread in Recv when they end.
            rank.stayBlockedAfterFinalize();
            return new MPIException(rank.describe() + ": " + call + " had not returned when MPI.Finalize did");
        }
        MPIException thrown = new MPIException(
                rank == null ? call + ": " + error.getMessage() : rank.handle(ErrorMode.RETURN, call, error));
        thrown.initCause(error.getCause());
        return thrown;
    }

    /** Runs a body inside the gate. Hot calls spell this out, since a lambda may allocate. */
    static <T extends @Nullable Object> T inGate(Rank rank, String call, Supplier<T> body) {
        open(rank, call).enter(call);
        try {
            return body.get();
        } catch (MpiError e) {
            throw raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    static void run(Rank rank, String call, Runnable body) {
        inGate(rank, call, () -> {
            body.run();
            return call;
        });
    }

    /** Runs a body that needs no rank, and so works before Init too. */
    static <T> T local(String call, Supplier<T> body) {
        try {
            return body.get();
        } catch (MpiError e) {
            throw raise(openRank(), call, e);
        }
    }
}
