package org.braidmpi.base.ffi;

/** A C function failed. The message names the function, its arguments and the error. */
public final class NativeFailure extends Exception {
    /** The library gave no reason. */
    public static final int UNSPECIFIED = 0;

    public static final int EPERM = 1;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int ENODEV = 19;
    public static final int EINVAL = 22;
    public static final int EMFILE = 24;
    public static final int ENOSYS = 38;
    public static final int EOPNOTSUPP = 95;
    public static final int ENETUNREACH = 101;
    public static final int ETIMEDOUT = 110;

    private static final long serialVersionUID = 1;

    private final int errno;

    /** {@code call} reads like {@code ibv_resize_cq(mlx5_0, cqe=65536)}. */
    public NativeFailure(String call, int errno) {
        this(call, errno, "");
    }

    public NativeFailure(String call, int errno, String advice) {
        super(call + " failed: " + inWords(Math.abs(errno)) + advice);
        this.errno = Math.abs(errno);
    }

    /** For a library that has error numbers of its own, and puts them into words itself. */
    public NativeFailure(String call, String words, int errno) {
        super(call + " failed: " + words);
        this.errno = Math.abs(errno);
    }

    /** For a function that returns its error number. Some drivers negate it, and -1 stands for no number at all. */
    public static NativeFailure ofStatus(String call, int status) {
        return new NativeFailure(call, status == -1 ? UNSPECIFIED : status);
    }

    public int errno() {
        return errno;
    }

    public boolean isUnsupported() {
        return errno == ENOSYS || errno == EOPNOTSUPP;
    }

    /** Whether asking for less might succeed. */
    public boolean isTooMuch() {
        return errno == EINVAL || errno == ENOMEM;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    private static String inWords(int errno) {
        String words = switch (errno) {
            case EPERM -> "not permitted";
            case EIO -> "the device reported an error";
            case EAGAIN -> "out of resources for now";
            case ENOMEM -> "out of memory";
            case EACCES -> "permission denied";
            case EFAULT -> "the memory cannot be pinned";
            case EBUSY -> "still in use";
            case ENODEV -> "no such device";
            case EINVAL -> "invalid argument";
            case EMFILE -> "too many open files";
            case ENOSYS, EOPNOTSUPP -> "not supported";
            case ENETUNREACH -> "no route to the peer's address";
            case ETIMEDOUT -> "timed out";
            default -> "error";
        };
        return errno == UNSPECIFIED ? "the driver gave no reason" : words + " (errno " + errno + ")";
    }
}
