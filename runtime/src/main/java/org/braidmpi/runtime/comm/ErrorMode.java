package org.braidmpi.runtime.comm;

/** What an error does. */
public enum ErrorMode {
    /** Ends the job. */
    FATAL,

    /** Ends the job too; MPI 4 lets it end less, and users can tell the two handlers apart. */
    ABORT,

    /** Throws. */
    RETURN
}
