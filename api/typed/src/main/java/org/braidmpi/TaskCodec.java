package org.braidmpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import org.braidmpi.BraidException.Kind;
import org.braidmpi.runtime.values.ObjectStreams;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a {@link TaskPool}. Each task and each result is serialized by itself, so that none shares an object.
 */
final class TaskCodec {
    static final int BATCH_TAG = 0;
    static final int REPORT_TAG = 1;

    private final Communicator comm;
    private final ObjectStreams objects;

    /**
     * Tasks for a worker. An empty one tells it to leave.
     *
     * @param function that of a map, unless the worker has it from its last batch
     */
    record Batch(boolean mapped, byte @Nullable [] function, byte[][] tasks) implements Serializable {}

    /**
     * The outcomes of a worker's oldest tasks. It gives back all the others, but for one that it is still running.
     *
     * @param nanos how long those with an outcome took
     */
    record Report(byte[][] outcomes, boolean stillRunning, long nanos) implements Serializable {}

    /** A Runnable as a task. */
    record Action(Runnable task) implements Callable<@Nullable Object>, Serializable {
        @Override
        public @Nullable Object call() {
            task.run();
            return null;
        }
    }

    /** The outcome of a task that threw. Its text and its stack arrive even if the exception cannot. */
    private record Thrown(String text, StackTraceElement[] stack, String worker, byte @Nullable [] exception)
            implements Serializable {}

    TaskCodec(Communicator comm) {
        this.comm = comm;
        objects = comm.services.packer().objects();
    }

    byte[] encode(String name, @Nullable Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Calls.result(comm.services.comm(), "TaskPool", () -> {
            objects.write(name, value, bytes);
            return null;
        });
        return bytes.toByteArray();
    }

    byte[] encodeTask(String name, Object task) {
        try {
            return encode(name, Objects.requireNonNull(task, name));
        } catch (BraidException e) {
            throw new RejectedExecutionException(
                    e.getMessage() + ". A task and all that it captures must be Serializable or records;"
                            + " a lambda is if its type is TaskPool.Task",
                    e.getCause());
        }
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> T decode(String what, byte[] bytes) {
        return Calls.result(
                comm.services.comm(), "TaskPool", () -> objects.read(what, new ByteArrayInputStream(bytes)));
    }

    /** No bytes stand for null, the result of many tasks. */
    byte[] outcomeOf(Callable<?> task) {
        try {
            Object result = task.call();
            return result == null ? new byte[0] : encode("the result", result);
        } catch (Throwable thrown) {
            byte[] exception;
            try {
                exception = encode("the exception", thrown);
            } catch (BraidException e) {
                exception = null;
            }
            return encode(
                    "the error",
                    new Thrown(
                            thrown.toString(),
                            thrown.getStackTrace(),
                            comm.services.comm().rank().describe(),
                            exception));
        }
    }

    void complete(PoolTask<?> task, byte[] outcome) {
        Object result;
        try {
            result = outcome.length == 0 ? null : decode("a task's result", outcome);
        } catch (BraidException e) {
            task.fail(e);
            return;
        }
        if (result instanceof Thrown thrown) {
            task.fail(exceptionOf(thrown));
        } else {
            task.succeed(result);
        }
    }

    private Throwable exceptionOf(Thrown thrown) {
        Throwable exception = null;
        try {
            exception = thrown.exception == null ? null : decode("a task's exception", thrown.exception);
        } catch (BraidException e) {
            // Its text and its stack stand in for it.
        }
        if (exception == null) {
            exception = new BraidException(Kind.TASK_FAILED, thrown.text, null);
            exception.setStackTrace(thrown.stack);
        }
        BraidException place = new BraidException(Kind.TASK_FAILED, "the task ran at " + thrown.worker, null);
        place.setStackTrace(new StackTraceElement[0]);
        exception.addSuppressed(place);
        return exception;
    }
}
