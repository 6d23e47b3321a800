package org.braidmpi.bml.btl;

import java.util.List;
import java.util.function.Consumer;
import org.braidmpi.base.error.Unavailable;

/**
 * One open transport of one rank. All its methods, and those of its endpoints, are called by one thread at a time.
 * None may block, except {@link #attach} and {@link #close}, briefly.
 */
public interface Btl extends AutoCloseable {
    /**
     * How the transport ranks against others: by the highest exclusivity, and then by the lowest latency. The figures
     * are nominal constants, because both ends of a pair must sort alike.
     */
    record Traits(int exclusivity, int latencyNanos) {}

    Traits traits();

    /** What peers need to reach this rank. It is published through the bootstrap. */
    byte[] address();

    /**
     * Whether it reaches only ranks of this host and job. Such a transport needs no handshake of its own: {@link
     * #reach} is called for each neighbour during Init, and a pair uses it only if that succeeded at both ends.
     */
    default boolean hostLocal() {
        return false;
    }

    /** Called once, at the end of Init, when every neighbour has called {@link #reach} on its host-local transports. */
    default void attach() {}

    /**
     * One endpoint for each rail to the peer, the best first. It does not connect. It is called again only after {@link
     * #release}, and equally often at both ends. If it throws, the pair never uses this transport.
     */
    List<Endpoint> reach(int peer, byte[] address) throws Unavailable;

    /**
     * Closes the peer's endpoints at once. From now on they deliver nothing and touch no memory, of this rank or for
     * the peer, and their transfers have failed. It is never called from inside another method of the transport.
     */
    default void release(int peer) {}

    /**
     * Finds out, without harm to any endpoint, whether a rail to the peer works. It tells the listener on any thread.
     */
    default void probe(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        listener.accept(false);
    }

    /** Delivers a bounded amount of what has arrived and moves on what is pending. Returns how many things happened. */
    int progress();

    /**
     * The rank is about to sleep. Arranges that it wakes when a fragment arrives, when an endpoint that refused a send
     * or is not flushed has room, and when a transfer completes. {@link #progress} is called once more before the
     * sleep. Another thread may call any method before {@link #awake}. Returns false if work is pending, to forbid the
     * sleep.
     */
    boolean prepareToSleep();

    /** Follows every {@link #prepareToSleep}, whatever it returned. */
    default void awake() {}

    /** Whether fragments of a peer whose process has ended may still be on their way, unseen by {@link #progress}. */
    default boolean mayDeliver(int peer) {
        return false;
    }

    /** The peer, a process of another job, has gone and will never be named again. */
    default void forget(int peer) {}

    /** A message that the same transport of the peer at this address sent with {@link BtlContext#sendControl}. */
    default void onControl(int peer, byte[] address, byte[] message) {}

    /**
     * Every rank is in Finalize and nothing more will be sent. Polled, with {@link #progress}, until it returns true or
     * a deadline passes. A barrier of all ranks, during which progress goes on, lies between this and {@link #close}.
     */
    boolean drain();

    /** Releases everything, within a deadline. After a failure of the job it comes with no {@link #drain}. */
    @Override
    void close();
}
