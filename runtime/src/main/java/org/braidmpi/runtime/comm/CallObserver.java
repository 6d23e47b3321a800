package org.braidmpi.runtime.comm;

/** Sees each call of the API begin and end, inside the rank's lock. */
public interface CallObserver {
    void enter(String call);

    void leave();
}
