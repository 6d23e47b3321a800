package org.braidmpi.rte.bootstrap;

import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * Put, barrier, get and abort: no more than PMI offers. A bootstrap lives as long as its process, while a rank may
 * open and close many times over it. Every method may be called from any thread, and survives an interrupt.
 */
public interface Bootstrap extends Membership {
    /** False if the launcher may let the job go on when a rank dies, so that ranks must watch each other. */
    default boolean noticesDeaths() {
        return true;
    }

    /** Whether the launcher ends the job if the ranks reach a barrier minutes apart. */
    default boolean barrierExpires() {
        return false;
    }

    /** Init has begun. What was put before belongs to an earlier Init, and each key may be put once again. */
    void begin();

    /**
     * Sets who hears, on any thread, of each rank whose process has gone without Finalize. Later barriers do not wait
     * for such a rank. Returns false if the launcher does not tell, so that a rank's exit can only end the job.
     */
    default boolean onExit(IntConsumer listener) {
        return false;
    }

    /**
     * No way joins this rank and that one. A launcher that tells of exits kills one of the two, unless one dies anyway.
     */
    default void accuse(int rank, String reason) {}

    /** Init is complete. With {@code finalizeIsOptional}, an exit without Finalize leaves the job's status at 0. */
    default void ready(boolean finalizeIsOptional) {}

    /**
     * Enters a barrier and returns at once, so that the caller can keep its transports moving. {@code released} runs
     * on any thread when every rank has entered.
     */
    void barrier(Runnable released);

    /** Finalize is complete: the process may now exit. */
    void end();

    /**
     * Ends the whole job with this exit code. The message is printed once for the job. Where ranks are processes this
     * does not return; where they are threads, it returns after telling the {@link #onAbort} listeners.
     */
    void abort(int code, String message);

    /**
     * As {@link #abort}, for a failure that only follows from another rank's end. If the launcher is ending the job
     * anyway, this process's shutdown hooks still get their time.
     */
    default void abortForLostPeer(String message) {
        abort(1, message);
    }

    /**
     * The job has failed, but the program may be about to show an exception that explains why. This returns, and the
     * job ends after {@code millis}; or sooner with an uncaught exception, to whose report the message is added.
     */
    void abortSoon(int code, String message, long millis);

    /**
     * Sets what to do, on any thread, when the job is ending: an abort by this rank, the launcher's death, or, where
     * ranks are threads, an abort by any rank. The listener gets the message and must not block.
     */
    void onAbort(Consumer<String> listener);
}
