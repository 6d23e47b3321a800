package org.braidmpi.runtime.service;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.braidmpi.base.CallNames;
import org.braidmpi.base.error.ArrayTooShort;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.futures.Futures;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.instance.RankSlot;
import org.jspecify.annotations.Nullable;

/**
 * The edge of every call of one API: finding the rank, taking its lock, and turning an error into what its handler
 * says. An API has one subclass, which only makes its exceptions and statuses.
 *
 * <p>Most calls pass a lambda to {@link #call}. A lambda may allocate, so the calls that programs make in their inner
 * loops have methods of their own in {@link MessageService} and its siblings.
 *
 * @param <E> the API's exception
 */
public abstract class Api<E extends Exception> {
    /** As a time limit: none. */
    public static final long FOREVER = Progress.FOREVER;

    /** {@code error} is null for a call at the wrong time, which no handler hears of. */
    protected abstract E exception(@Nullable MpiError error, String message);

    protected abstract StatusHandle newStatus();

    protected String finalizeName() {
        return "MPI.Finalize";
    }

    /** What an error does that belongs to this object. */
    protected ErrorMode errorMode(ErrorScope scope) {
        return scope.errorMode();
    }

    /**
     * What a wait for several requests throws when the one at {@code index} has failed with {@code cause}. Those that
     * were not active, or that a wait for some left alone, have no status.
     */
    protected E inStatus(E cause, int index, @Nullable StatusHandle[] statuses) {
        return cause;
    }

    /** What a wait for any of several requests throws when the one at {@code index} has failed with {@code cause}. */
    protected E atIndex(E cause, int index) {
        return cause;
    }

    /** The calling thread's rank. */
    public final Rank rank(String call) throws E {
        Rank rank = RankSlot.current().rank();
        if (rank == null) {
            throw exception(null, call + " was called before MPI.Init");
        }
        return requireOpen(rank, call);
    }

    public final Rank requireOpen(Rank rank, String call) throws E {
        if (!rank.isOpen()) {
            throw closed(rank, call);
        }
        return rank;
    }

    private E closed(Rank rank, String call) {
        Rank latest = RankSlot.current().rank();
        String when = latest != null && latest.isOpen() ? "on an object that was made before the last" : "after";
        return exception(null, rank.describe() + ": " + call + " was called " + when + " " + finalizeName());
    }

    /** The world, whose handler takes the errors that belong to no valid object. */
    public final Communicator world(String call) throws E {
        return rank(call).world();
    }

    /** Takes the lock; the caller must {@link Rank#leave}. */
    final Rank enter(ErrorScope scope, String call) throws E {
        Rank rank = scope.rank();
        if (!rank.isOpen()) {
            throw closed(rank, call);
        }
        try {
            rank.enter(call);
        } catch (MpiError e) {
            throw raise(scope, call, e);
        }
        return rank;
    }

    /** Applies the error handler: ends the job, or returns the exception to throw. */
    public E raise(ErrorScope scope, String call, MpiError error) {
        // Programs expect to catch this one under any handler, as they would Java's own exception for it.
        return raise(scope, error instanceof ArrayTooShort ? ErrorMode.RETURN : errorMode(scope), call, error);
    }

    private E raise(ErrorScope scope, ErrorMode mode, String call, MpiError error) {
        return exception(error, scope.rank().failures().handle(mode, call, error));
    }

    /** Runs a body inside the rank's lock. */
    public final <T extends @Nullable Object> T call(ErrorScope scope, String call, Supplier<T> body) throws E {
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
    public final void run(ErrorScope scope, String call, Runnable body) throws E {
        call(scope, call, () -> {
            body.run();
            return body;
        });
    }

    /** Runs a body that touches no state of the rank. Its errors go to the world's handler. */
    public <T> T local(String call, Supplier<T> body) throws E {
        ErrorScope world = world(call);
        try {
            return body.get();
        } catch (MpiError e) {
            throw raise(world, call, e);
        }
    }

    /** MPI's Init. {@code defaults} are the API's values for settings that the user did not give. */
    public final Rank init(String call, int threadLevel, Map<String, String> defaults) throws E {
        try {
            return RankSlot.current().open(threadLevel, defaults);
        } catch (JobFailed e) {
            throw e;
        } catch (MpiError e) {
            throw exception(e, call + ": " + e.getMessage());
        }
    }

    /** Makes the reports of this rank use the names of the typed API. */
    protected static void useTypedNames(Rank rank) {
        rank.peers().setNames(CallNames.TYPED);
        rank.world().setName("world");
    }

    /** Lets several threads call, at whatever level the rank was started. */
    public final void admitThreads(Communicator comm, String call) throws E {
        run(comm, call, () -> comm.rank().progress().lock().share());
    }

    /** See {@link Failures#endForException}. */
    public final void endForException(Rank rank) {
        rank.failures().endForException();
    }

    /** MPI's Finalize. It uses no lambda, since the first one costs a JVM tens of milliseconds. */
    public final void finish(Rank rank, String call) throws E {
        enter(rank.world(), call);
        try {
            rank.finish();
        } catch (MpiError e) {
            throw raise(rank.world(), call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** A future for the status of a request, which stays usable. */
    public final <S extends StatusHandle> CompletableFuture<S> toFuture(
            ErrorScope scope, String call, RequestHandle request, Class<S> type) throws E {
        return call(
                scope,
                call,
                () -> Instance.of(scope.rank()).futures().of(request, new Futures.Outcome<S>() {
                    @Override
                    public S of(Operation done) throws E {
                        MpiError error = done.error();
                        if (error != null) {
                            throw raise(scope, call, error);
                        }
                        return type.cast(StatusHandle.of(done, newStatus()));
                    }

                    /** Never fatal: a program may well leave a receive open that nobody will answer. */
                    @Override
                    public Exception abandoned(MpiError cause) {
                        return raise(scope, ErrorMode.RETURN, call, cause);
                    }
                }));
    }
}
