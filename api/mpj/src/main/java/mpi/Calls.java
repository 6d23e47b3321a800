package mpi;

import java.util.function.Supplier;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.runtime.service.Api;
import org.braidmpi.runtime.service.CollectiveService;
import org.braidmpi.runtime.service.MessageService;
import org.braidmpi.runtime.service.RequestService;
import org.jspecify.annotations.Nullable;

/** This dialect's way into the service layer, and its exceptions. */
final class Calls extends Api<MPIException> {
    static final Calls API = new Calls();

    /** MPJ Express copies what Isend is given and writes in Wait what Irecv gets, and its programs rely on both. */
    static final MessageService<MPIException> MESSAGES = new MessageService<>(API, true);

    static final CollectiveService<MPIException> COLLECTIVES = new CollectiveService<>(API);
    static final RequestService<MPIException> REQUESTS = new RequestService<>(API);

    private Calls() {}

    /** The calling thread's rank, or null outside Init and Finalize. */
    static @Nullable Rank openRank() {
        Rank rank = RankSlot.current().rank();
        return rank != null && rank.isOpen() ? rank : null;
    }

    @Override
    protected MPIException exception(@Nullable MpiError error, String message) {
        MPIException thrown = new MPIException(message);
        if (error != null) {
            thrown.initCause(error.getCause());
        }
        return thrown;
    }

    @Override
    protected StatusHandle newStatus() {
        return new Status();
    }

    @Override
    public MPIException raise(ErrorScope scope, String call, MpiError error) {
        Rank rank = scope.rank();
        if (rank.isOpen()) {
            return super.raise(scope, call, error);
        }
        // As in MPJ Express, whose programs leave a thread in Recv when they end.
        rank.stayBlockedAfterFinalize();
        return new MPIException(rank.describe() + ": " + call + " had not returned when MPI.Finalize did");
    }

    /** For an error that belongs to no communicator, and that may come before Init. */
    MPIException raise(String call, MpiError error) {
        Rank rank = openRank();
        return rank == null ? exception(error, call + ": " + error.getMessage()) : raise(rank.world(), call, error);
    }

    /** In this dialect such calls work before Init too. */
    @Override
    public <T> T local(String call, Supplier<T> body) {
        try {
            return body.get();
        } catch (MpiError e) {
            throw raise(call, e);
        }
    }
}
