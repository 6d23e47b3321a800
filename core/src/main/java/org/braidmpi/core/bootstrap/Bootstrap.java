package org.braidmpi.core.bootstrap;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Put, barrier, get and abort: no more than PMI offers. A bootstrap lives as long as its process, while a rank may
 * open and close many times over it. Every method may be called from any thread, and survives an interrupt.
 */
public interface Bootstrap {
    JobLayout layout();

    /** Whether loopback reaches every rank, as it does when the hosts are pretended. */
    default boolean oneMachine() {
        return layout().oneHost();
    }

    /** False if the launcher may let the job go on when a rank dies, so that ranks must watch each other. */
    default boolean noticesDeaths() {
        return true;
    }

    /** Null unless the launcher is Braid's own. */
    default @Nullable ReportLine reportLine() {
        return null;
    }

    /** The job's secret, which every connection must prove. */
    byte[] secret();

    /** Init has begun. What was put before belongs to an earlier Init, and each key may be put once again. */
    void begin();

    /** Publishes a value of this rank. Others can get it after the next barrier. */
    void put(String key, byte[] value);

    /**
     * Enters a barrier and returns at once, so that the caller can keep its transports moving. {@code released} runs
     * on any thread when every rank has entered.
     */
    void barrier(Runnable released);

    /** What {@code rank} put under {@code key} before the last barrier, or null. */
    byte @Nullable [] get(int rank, String key);

    /** Finalize is complete: the process may now exit. */
    void end();

    /**
     * Ends the whole job with this exit code. The message is printed once for the job. Where ranks are processes this
     * does not return; where they are threads, it returns after telling the {@link #onAbort} listeners.
     */
    void abort(int code, String message);

    /**
     * Sets what to do, on any thread, when the job is ending: an abort by this rank, the launcher's death, or, where
     * ranks are threads, an abort by any rank. The listener gets the message and must not block.
     */
    void onAbort(Consumer<String> listener);
}
