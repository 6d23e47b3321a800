package org.braidmpi.bml.btl;

/** How an endpoint has failed. */
public enum LinkFailure {
    /** Its connection broke, but a new one on the same rail will probably work. */
    RESET,
    /** It was connected, and its rail has stopped working. */
    CUT,
    /** It could not connect. */
    NO_CONNECTION
}
