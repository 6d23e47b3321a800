package org.braidmpi.runtime;

import org.braidmpi.bml.Operation;

/** What lies behind a persistent request. */
public interface Starter {
    /** Starts one run. The result is recycled before the next. */
    Operation start();

    /** The request has been freed, and no run is in flight. */
    default void free() {}
}
