package org.braidmpi.base.error;

/** A transport or a resource cannot be had. The message is the reason, for a user; the caller falls back. */
public final class Unavailable extends Exception {
    private static final long serialVersionUID = 1;

    public Unavailable(String reason) {
        super(reason);
    }

    public Unavailable(String reason, Throwable cause) {
        super(reason, cause);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
