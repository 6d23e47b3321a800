package org.braidmpi.runtime.comm;

/** When a send completes. A ready send is a standard one: knowing that the receive is there would gain nothing. */
public enum SendMode {
    STANDARD,
    SYNCHRONOUS,
    BUFFERED
}
