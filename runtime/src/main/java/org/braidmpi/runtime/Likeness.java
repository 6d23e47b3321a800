package org.braidmpi.runtime;

/** How alike two groups or communicators are, from most to least. */
public enum Likeness {
    IDENTICAL,
    CONGRUENT,
    SIMILAR,
    UNEQUAL
}
