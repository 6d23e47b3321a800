package org.braidmpi.runtime.comm;

/** How alike two groups or communicators are, from most to least. */
public enum CompareResult {
    IDENTICAL,
    CONGRUENT,
    SIMILAR,
    UNEQUAL
}
