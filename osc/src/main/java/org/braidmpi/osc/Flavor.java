package org.braidmpi.osc;

/** Where a window's memory comes from. */
public enum Flavor {
    /** The user's array or buffer. */
    CREATED,
    /** The library's, in shared memory where that helps. */
    ALLOCATED,
    /** The library's, and every member can load from and store to all of it. */
    SHARED,
    /** Whatever the user attaches. */
    DYNAMIC
}
