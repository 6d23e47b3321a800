package org.braidmpi.osc.remote;

/** An access that the target refused: the addresses from {@code low} to below {@code high}, in an area of a size. */
record RangeFault(int area, long low, long high, long size) {
    /** In place of the size: the addresses are sound, but their memory's byte order allows no arithmetic. */
    static final long AMBIGUOUS_ORDER = -1;

    /** In place of the size: the target has freed the window, as it may once it knows of a member's death. */
    static final long FREED = -2;
}
