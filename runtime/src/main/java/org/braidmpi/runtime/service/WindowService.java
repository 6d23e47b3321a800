package org.braidmpi.runtime.service;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.osc.Epochs;
import org.braidmpi.osc.Window;
import org.braidmpi.osc.remote.AccessRequest;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.window.WindowHandle;
import org.jspecify.annotations.Nullable;

/** The accesses and the synchronisation of windows. A request is null, or a new one that the call fills. */
public final class WindowService<E extends Exception> {
    private final Api<E> api;

    /** The calls that {@link #synchronize} makes. */
    public enum Sync {
        FENCE,
        LOCK,
        UNLOCK,
        LOCK_ALL,
        UNLOCK_ALL,
        FLUSH,
        FLUSH_LOCAL,
        FLUSH_ALL,
        FLUSH_LOCAL_ALL,
        SYNC
    }

    public WindowService(Api<E> api) {
        this.api = api;
    }

    /** A freed window has no error handler any more, so the world's hears of its use. */
    public WindowHandle requireUnfreed(String call, WindowHandle window) throws E {
        if (window.isFreed()) {
            ErrorScope world = api.requireOpen(window.rank(), call).world();
            throw api.raise(world, call, new MpiError(ErrorClass.WIN, "the window has been freed"));
        }
        return window;
    }

    /**
     * A put or a get, as {@code fetches} says; or with an operator, an accumulate that may also fetch. The arguments of
     * the buffer that the call does not use are ignored.
     */
    public void access(
            String call,
            WindowHandle scope,
            @Nullable RequestHandle request,
            boolean fetches,
            @Nullable Operator operator,
            @Nullable Object origin,
            int count,
            Type type,
            @Nullable Object result,
            int resultCount,
            Type resultType,
            int target,
            long displacement,
            int targetCount,
            Type targetType)
            throws E {
        Rank rank = api.enter(requireUnfreed(call, scope), call);
        try {
            Window window = scope.window();
            AccessRequest done = request == null ? null : window.newCompletion();
            if (operator == null && fetches) {
                window.get(result, resultCount, resultType, target, displacement, targetCount, targetType, done);
            } else if (operator == null) {
                window.put(origin, count, type, target, displacement, targetCount, targetType, done);
            } else if (fetches) {
                window.getAccumulate(
                        origin,
                        count,
                        type,
                        result,
                        resultCount,
                        resultType,
                        target,
                        displacement,
                        targetCount,
                        targetType,
                        operator,
                        done);
            } else {
                window.accumulate(origin, count, type, target, displacement, targetCount, targetType, operator, done);
            }
            if (request != null && done != null) {
                Requests.attach(request, scope, done.started());
            }
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** A fetchAndOp; or with no operator, a compareAndSwap. */
    public void atomic(
            String call,
            WindowHandle scope,
            @Nullable Operator operator,
            @Nullable Object origin,
            @Nullable Object compare,
            @Nullable Object result,
            Type type,
            int target,
            long displacement)
            throws E {
        Rank rank = api.enter(requireUnfreed(call, scope), call);
        try {
            if (operator == null) {
                scope.window().compareAndSwap(origin, compare, result, type, target, displacement);
            } else {
                scope.window().fetchAndOp(origin, result, type, target, displacement, operator);
            }
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Each call ignores the arguments that it does not have. */
    public void synchronize(String call, WindowHandle scope, Sync sync, int lockType, int target, int assertion)
            throws E {
        Rank rank = api.enter(requireUnfreed(call, scope), call);
        try {
            Epochs epochs = scope.window().epochs();
            switch (sync) {
                case FENCE -> epochs.fence(assertion);
                case LOCK -> epochs.lock(lockType, target, assertion);
                case UNLOCK -> epochs.unlock(target);
                case LOCK_ALL -> epochs.lockAll(assertion);
                case UNLOCK_ALL -> epochs.unlockAll();
                case FLUSH, FLUSH_LOCAL -> epochs.flush(target, sync == Sync.FLUSH);
                case FLUSH_ALL, FLUSH_LOCAL_ALL -> epochs.flushAll(sync == Sync.FLUSH_ALL);
                case SYNC -> epochs.sync();
            }
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }
}
