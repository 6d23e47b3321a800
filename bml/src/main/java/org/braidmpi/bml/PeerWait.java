package org.braidmpi.bml;

/**
 * A condition that only an act of another rank of the job can meet, such as giving up a lock. A wait on a condition
 * that diagnosis does not know is never called a deadlock.
 */
public interface PeerWait extends Condition {
    /** For a report, after "waits for": "the lock of rank 2's window". */
    String awaited();
}
