package mpi;

import java.util.function.Supplier;
import org.braidmpi.core.error.ArrayTooShort;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Arguments;
import org.braidmpi.runtime.ErrorMode;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.RankSlot;
import org.jspecify.annotations.Nullable;

/** The edge of every call: finding the rank, entering its gate, and turning an error into what its handler says. */
final class Calls {
    private Calls() {}

    /** The calling thread's rank. */
    static Rank rank(String call) throws MPIException {
        Rank rank = RankSlot.current().rank();
        if (rank == null) {
            throw new MPIException(call + " was called before MPI.Init");
        }
        return requireOpen(rank, call);
    }

    static Rank requireOpen(Rank rank, String call) throws MPIException {
        if (!rank.isOpen()) {
            throw new MPIException(rank.describe() + ": " + call + " was called after MPI.Finalize");
        }
        return rank;
    }

    /** Enters the gate; the caller must {@link Rank#leave} it. */
    static Rank enter(ErrorScope scope, String call) throws MPIException {
        Rank rank = requireOpen(scope.rank(), call);
        try {
            rank.enter(call);
        } catch (MpiError e) {
            throw raise(scope, call, e);
        }
        return rank;
    }

    /** The world, whose handler takes the errors that belong to no valid object. */
    static ErrorScope world(String call) throws MPIException {
        return rank(call).world();
    }

    /** Ends the job, throws what Java would for a short array, or returns the exception to throw. */
    static MPIException raise(ErrorScope scope, String call, MpiError error) {
        Rank rank = scope.rank();
        if (error instanceof ArrayTooShort) {
            throw new ArrayIndexOutOfBoundsException(rank.handle(ErrorMode.RETURN, call, error));
        }
        return exception(error, rank.handle(scope.errorMode(), call, error));
    }

    static MPIException exception(MpiError error, String message) {
        return new MPIException(
                error.errorClass().code(), error.errorClass().standardName() + ": " + message, error.getCause());
    }

    /** Runs a body inside the gate. Hot calls spell this out, since a lambda may allocate. */
    static <T extends @Nullable Object> T call(ErrorScope scope, String call, Supplier<T> body) throws MPIException {
        Rank rank = enter(scope, call);
        try {
            return body.get();
        } catch (MpiError e) {
            throw raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** As {@link #call}, with no result. */
    static void run(ErrorScope scope, String call, Runnable body) throws MPIException {
        call(scope, call, () -> {
            body.run();
            return body;
        });
    }

    /** Runs a body that touches no state of the rank. Its errors go to the world's handler. */
    static <T> T local(String call, Supplier<T> body) throws MPIException {
        ErrorScope world = world(call);
        try {
            return body.get();
        } catch (MpiError e) {
            throw raise(world, call, e);
        }
    }

    /** What is kept of the argument of a {@code setName}. */
    static String objectName(String name) {
        return Arguments.given("name", name).substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
    }

    /** For {@code clone}, which cannot declare the exception. */
    static <T> T unchecked(Checked<T> body) {
        try {
            return body.get();
        } catch (MPIException e) {
            throw new RuntimeException(e.getMessage(), e);
        }
    }

    interface Checked<T> {
        T get() throws MPIException;
    }
}
