package org.braidmpi;

import org.jspecify.annotations.Nullable;

/** What every call of this package throws. Its message names the rank, the call and the cause. */
public final class BraidException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What went wrong. */
    public enum Kind {
        /** An argument is wrong, the call comes at the wrong time, or the ranks' calls do not match. */
        INVALID_CALL,
        /** What was sent is not what was asked for. */
        WRONG_TYPE,
        /** More was sent than the memory holds. */
        TOO_LONG,
        /** A rank that the call needs has died, in a job under {@code mpirun --with-ft ulfm}. */
        RANK_FAILED,
        /** The communicator has been {@linkplain Communicator#revoke revoked}. */
        REVOKED,
        /** A request was not done within its time limit. It is still under way. */
        TIMED_OUT,
        /** The request was {@linkplain Request#cancel cancelled}. */
        CANCELLED,
        /** A task of a {@link TaskPool} threw the exception that is this one's cause. */
        TASK_FAILED,
        OTHER
    }

    private final Kind kind;

    BraidException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** What went wrong. */
    public Kind kind() {
        return kind;
    }
}
