package org.braidmpi.bml.progress;

/** Work above the transports that every pass of {@link Progress} moves on, such as a collective in flight. */
public interface Poller {
    /** Does a bounded amount of work and returns how many things happened. Zero lets the rank sleep. */
    int progress();
}
