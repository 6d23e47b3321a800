package org.braidmpi.base.error;

/** MPI's error classes. They stand in the order of their codes, which are Open MPI's. */
public enum ErrorClass {
    SUCCESS,
    BUFFER,
    COUNT,
    TYPE,
    TAG,
    COMM,
    RANK,
    REQUEST,
    ROOT,
    GROUP,
    OP,
    TOPOLOGY,
    DIMS,
    ARG,
    UNKNOWN,
    TRUNCATE,
    OTHER,
    INTERN,
    IN_STATUS,
    PENDING,
    ACCESS,
    AMODE,
    ASSERT,
    BAD_FILE,
    BASE,
    CONVERSION,
    DISP,
    DUP_DATAREP,
    FILE_EXISTS,
    FILE_IN_USE,
    FILE,
    INFO_KEY,
    INFO_NOKEY,
    INFO_VALUE,
    INFO,
    IO,
    KEYVAL,
    LOCKTYPE,
    NAME,
    NO_MEM,
    NOT_SAME,
    NO_SPACE,
    NO_SUCH_FILE,
    PORT,
    QUOTA,
    READ_ONLY,
    RMA_CONFLICT,
    RMA_SYNC,
    SERVICE,
    SIZE,
    SPAWN,
    UNSUPPORTED_DATAREP,
    UNSUPPORTED_OPERATION,
    WIN,
    RMA_RANGE,
    RMA_ATTACH,
    RMA_FLAVOR,
    RMA_SHARED,
    PROC_ABORTED,
    PROC_FAILED,
    PROC_FAILED_PENDING,
    REVOKED;

    public int code() {
        return switch (this) {
            case RMA_RANGE -> 68;
            case RMA_ATTACH -> 69;
            case RMA_FLAVOR -> 70;
            case RMA_SHARED -> 71;
            case PROC_ABORTED -> 74;
            case PROC_FAILED -> 75;
            case PROC_FAILED_PENDING -> 76;
            case REVOKED -> 77;
            default -> ordinal();
        };
    }

    /** Whether it tells of a dead rank or a revoked communicator, and not of a fault in the call. */
    public boolean isSurvivable() {
        return this == PROC_FAILED || this == PROC_FAILED_PENDING || this == REVOKED;
    }

    /** The name that the MPI standard gives it, such as {@code MPI_ERR_RANK}. */
    public String standardName() {
        return this == SUCCESS ? "MPI_SUCCESS" : "MPI_ERR_" + name();
    }

    /** The class with this code, or {@link #UNKNOWN}. */
    public static ErrorClass of(int code) {
        for (ErrorClass candidate : values()) {
            if (candidate.code() == code) {
                return candidate;
            }
        }
        return UNKNOWN;
    }
}
