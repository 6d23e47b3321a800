package org.braidmpi.bml.progress;

/** Work above the transports that every pass of {@link Progress} moves on, such as a collective in flight. */
public interface Poller {
    /** Does a bounded amount of work and returns how many things happened. Zero lets the rank sleep. */
    int progress();

    /** The rank is about to sleep. Returns false, to forbid that, if it has ended something that a wait may need. */
    default boolean prepareToSleep() {
        return true;
    }
}
