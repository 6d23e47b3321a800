package org.braidmpi.system.soak;

/** MPI's result differs from the model's. */
final class WrongResult extends AssertionError {
    /** Starts the message, so that the driver can tell this from a failure that it injected. */
    static final String MARK = "WRONG RESULT";

    private static final long serialVersionUID = 1;

    WrongResult(String what) {
        super(MARK + ": " + what);
    }

    static void unlessEqual(long expected, long found, String what) {
        if (expected != found) {
            throw new WrongResult(what + " is " + found + ", and should be " + expected);
        }
    }
}
