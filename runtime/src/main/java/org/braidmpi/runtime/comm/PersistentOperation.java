package org.braidmpi.runtime.comm;

import org.braidmpi.bml.progress.Operation;

/** What lies behind a persistent request. */
public interface PersistentOperation {
    /** Starts one run. The result is recycled before the next. */
    Operation start();

    /** The request has been freed, and no run is in flight. */
    default void free() {}
}
