package org.braidmpi.collectives.call;

/** How a collective is called. */
public enum CallForm {
    /** The call returns when the rank's part is done. */
    BLOCKING,
    /** The call returns a request that has started. */
    NONBLOCKING,
    /** The call returns an inactive request that can be started any number of times. */
    PERSISTENT
}
