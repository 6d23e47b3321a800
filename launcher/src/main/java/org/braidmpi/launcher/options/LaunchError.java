package org.braidmpi.launcher.options;

/** The job cannot start. The message is for the user. */
public final class LaunchError extends RuntimeException {
    public static final int USAGE = 2;
    public static final int CANNOT_EXECUTE = 126;
    public static final int NOT_FOUND = 127;

    private static final long serialVersionUID = 1;

    private final int status;

    public LaunchError(String message) {
        this(USAGE, message);
    }

    public LaunchError(int status, String message) {
        super(message);
        this.status = status;
    }

    public int status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
