package org.braidmpi;

import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A task at rank 0, as it travels, and the future of its result. */
final class PoolTask<T> extends FutureTask<T> {
    /** Of a map: the function, which all its tasks share. {@link #bytes} is then the input. */
    final byte @Nullable [] function;

    final byte[] bytes;

    /** How many workers have died while they had it. */
    int deaths;

    private boolean hasFixedResult;
    private @Nullable T fixedResult;
    private boolean reportsErrors;
    private volatile @Nullable Runnable listener;

    PoolTask(byte @Nullable [] function, byte[] bytes) {
        super(() -> {
            throw new IllegalStateException("a task of a TaskPool runs only on its workers");
        });
        this.function = function;
        this.bytes = bytes;
    }

    /** The result stays here, as that of a Runnable does. */
    PoolTask<T> giving(@Nullable T result) {
        hasFixedResult = true;
        fixedResult = result;
        return this;
    }

    /** Nobody will ask the future. */
    PoolTask<T> reportingErrors() {
        reportsErrors = true;
        return this;
    }

    void whenDone(Runnable newListener) {
        listener = newListener;
    }

    @SuppressWarnings("unchecked")
    void succeed(@Nullable Object result) {
        set(hasFixedResult ? fixedResult : (T) result);
    }

    void fail(Throwable cause) {
        setException(cause);
        if (reportsErrors) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), cause);
        }
    }

    @Override
    protected void done() {
        Runnable told = listener;
        if (told != null) {
            told.run();
        }
    }
}
