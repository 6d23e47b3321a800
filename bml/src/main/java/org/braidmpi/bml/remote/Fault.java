package org.braidmpi.bml.remote;

/** An access that the target refused: the addresses from {@code low} to below {@code high}, in an area of a size. */
record Fault(int area, long low, long high, long size) {}
