package org.braidmpi.btl.openib;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.btl.openib.port.Port;
import org.braidmpi.btl.openib.port.PortAddress;
import org.braidmpi.btl.openib.queue.CompletionQueue;
import org.braidmpi.btl.openib.queue.PortResources;
import org.braidmpi.btl.openib.queue.QueuePair;
import org.braidmpi.btl.openib.queue.SendQueue;
import org.braidmpi.btl.openib.queue.Teardown.Stage;
import org.braidmpi.btl.openib.queue.Tuning;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.EventType;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.rdma.Registrar;
import org.braidmpi.rdma.RegistrationCache;
import org.jspecify.annotations.Nullable;

/** One open port at work: it polls the completion queue and hands each completion to its connection. */
final class Rail {
    /** Some devices lose flushed completions, so the wait for them is short. */
    private static final long FLUSH_NANOS = 500_000_000;

    /** For so long after a probe got no answer, the port is not tried for other peers. */
    private static final long SILENCE_NANOS = 10_000_000_000L;

    private final BtlContext context;
    private final PortResources resources;
    private final CompletionQueue cq;
    private final RegistrationCache registrations;
    private final BooleanSupplier freeLockedMemory;
    private final ChannelTable channels = new ChannelTable();
    private final List<OpenibEndpoint> started = new ArrayList<>();
    private final ArrayDeque<Channel> waiting = new ArrayDeque<>();
    private final Map<String, Silence> silentPorts = new HashMap<>();
    private final BitSet peersReached = new BitSet();

    /** The channels of released connections, until the completion queue holds nothing more of theirs. */
    private final List<Channel> leaving = new ArrayList<>();

    private @Nullable String failure;
    private boolean warnedOfFallback;
    private boolean polling = true;
    private boolean draining;
    private boolean closed;

    private record Silence(String cause, long since) {}

    private Rail(BtlContext context, PortResources resources, BooleanSupplier freeLockedMemory) {
        this.freeLockedMemory = freeLockedMemory;
        this.context = context;
        this.resources = resources;
        cq = resources.cq();
        registrations =
                new RegistrationCache(resources.registrar(), resources.tuning().cacheBytes(), context::warn);

        resources.teardown().add(Stage.MEMORY, registrations::close);
    }

    static Rail open(
            Verbs verbs,
            Port port,
            Tuning tuning,
            BtlContext context,
            DeviceEvents events,
            BooleanSupplier freeLockedMemory)
            throws Unavailable {
        PortResources resources = PortResources.open(verbs, port, tuning);
        try {
            Rail rail = new Rail(context, resources, freeLockedMemory);
            resources.teardown().add(Stage.THREAD, AsyncThread.start(rail, events)::stop);
            return rail;
        } catch (NativeFailure | OutOfMemoryError e) {
            resources.close();
            throw PortResources.cannotOpen(port, e);
        }
    }

    BtlContext context() {
        return context;
    }

    PortResources resources() {
        return resources;
    }

    RegistrationCache registrations() {
        return registrations;
    }

    boolean isDraining() {
        return draining;
    }

    boolean isClosed() {
        return closed;
    }

    /** Makes the queue pair of a connection that is about to be set up. */
    QueuePair createQueuePair(OpenibEndpoint connection) throws NativeFailure, Unavailable {
        if (failure != null) {
            throw new Unavailable(failure);
        }
        Silence silence = silentPorts.get(connection.ports().remote().toString());
        boolean skipsSilentPorts = !connection.isTrial() && !peersReached.get(connection.peer());
        if (silence != null && skipsSilentPorts && System.nanoTime() - silence.since < SILENCE_NANOS) {
            throw new Unavailable("as on an earlier try, " + silence.cause);
        }
        QueuePair qp;
        try {
            qp = resources.createQueuePair();
        } catch (NativeFailure e) {
            if (!Registrar.isAtLimit(e.errno()) || !freeLockedMemory.getAsBoolean()) {
                throw e;
            }
            qp = resources.createQueuePair();
        }
        started.add(connection);
        return qp;
    }

    /** A probe got no answer. That takes seconds, so the other ranks behind the same port are not tried. */
    void noteSilence(int peer, PortAddress remote, String cause) {
        // In a repair, the peer may merely have given up its queue pair for a newer one.
        if (!peersReached.get(peer)) {
            silentPorts.put(remote.toString(), new Silence(cause, System.nanoTime()));
        }
    }

    void noteAnswer(int peer, PortAddress remote) {
        peersReached.set(peer);
        silentPorts.remove(remote.toString());
    }

    /** A job that leaves the fabric runs many times slower, which a user should hear of, but once. */
    void warnOfFallback(int peer, String reason) {
        if (!warnedOfFallback && !draining) {
            warnedOfFallback = true;
            context.warn("openib cannot reach " + context.peers().describe(peer) + ": " + reason);
        }
    }

    void add(Channel channel) {
        channels.add(channel);
    }

    /** The connection is released, and its channel, if it has one, is halted. */
    void remove(OpenibEndpoint connection, @Nullable Channel channel) {
        if (started.remove(connection) && channel != null && !closed) {
            waiting.remove(channel);
            leaving.add(channel);
            channel.isFlushed();
        }
    }

    /** Call it when the completion queue is empty, lest a later queue pair with the same number get a completion. */
    private void destroyFlushed() {
        for (Channel channel : List.copyOf(leaving)) {
            if (channel.isFlushed()) {
                leaving.remove(channel);
                channels.remove(channel);
                resources.destroy(channel.queuePair()).forEach(context::warn);
            }
        }
    }

    /** The channel has something to post, and is called when a completion may have made room. */
    void await(Channel channel) {
        waiting.add(channel);
    }

    /** Handles at most one batch, and only up to its first fragment if {@code single}. */
    int progress(boolean single) {
        try {
            if (polling && cq.fetch()) {
                return handleBatch(single);
            }
            if (!leaving.isEmpty() && polling) {
                destroyFlushed();
            }
            return 0;
        } catch (NativeFailure e) {
            breakDown(e.getMessage());
            return 1;
        }
    }

    private int handleBatch(boolean single) throws NativeFailure {
        int handled = 0;
        boolean delivered = false;
        while (polling && cq.hasNext() && !(single && delivered)) {
            cq.next();
            handled++;
            Channel channel = channels.get(cq.queuePair());
            if (channel == null) {
                // A queue pair that is gone has only flushed receives to report.
                resources.releaseShared(cq.id());
                continue;
            }
            if (cq.status() != Codes.WC_SUCCESS) {
                channel.onFailedCompletion(cq.id(), cq.status(), cq.vendorError());
            } else if (cq.id() < 0) {
                channel.onSendCompleted(cq.id());
            } else if (cq.length() == 0) {
                channel.onSignal((int) cq.id(), cq.immediate());
            } else {
                channel.onFragment((int) cq.id(), cq.length());
                delivered = true;
            }
        }
        for (int left = waiting.size(); left > 0 && polling; left--) {
            waiting.remove().resume();
        }
        return handled;
    }

    boolean prepareToSleep() {
        try {
            if (polling) {
                cq.arm();
            }
            return !polling || !cq.hasNext();
        } catch (NativeFailure e) {
            breakDown(e.getMessage());
            return false;
        }
    }

    /** On the rank's thread: an event that the async thread has acknowledged. */
    void onEvent(int number, long element) {
        EventType type = EventType.of(number);
        String port = resources.port().name();
        if (type == null) {
            context.warn(port + " reported the unknown event " + number);
        } else if (type.effect() == EventType.Effect.NONE
                || (type.namesPort() && element != resources.port().address().number())) {
            return;
        } else if (type.effect() == EventType.Effect.WARNS || closed) {
            context.warn(port + ": " + type.explain());
        } else if (type.effect() == EventType.Effect.BREAKS_DEVICE) {
            breakDown(type.explain());
        } else {
            for (OpenibEndpoint connection : started) {
                if (connection.hasQueuePair(element)) {
                    connection.fail(type.explain());
                }
            }
        }
    }

    /** The port is of no more use. Connections that it carried fail; later ones are refused. */
    void breakDown(String reason) {
        if (failure == null && !closed) {
            failure = reason;
            polling = false;
            context.warn(resources.port().name() + " is out of use: " + reason);
            for (int i = 0; i < started.size(); i++) {
                started.get(i).fail(reason);
            }
        }
    }

    boolean drain() {
        draining = true;
        boolean drained = true;
        for (int i = 0; i < started.size(); i++) {
            drained &= started.get(i).drain();
        }
        return drained || closed;
    }

    void close() {
        closed = true;
        polling = false;
        List<String> failures = flushQueuePairs();
        failures.addAll(resources.close());
        for (OpenibEndpoint connection : started) {
            connection.onClosed();
        }
        if (failure == null && !failures.isEmpty()) {
            context.warn("while closing " + resources.port().name() + ": " + String.join("; ", failures));
        }
    }

    /**
     * Waits until the device has let go of each queue pair's sends. Nothing waits for IBV_EVENT_QP_LAST_WQE_REACHED,
     * which some drivers never send: it only serves to reclaim buffers for a shared queue that lives on.
     */
    private List<String> flushQueuePairs() {
        List<String> failures = new ArrayList<>();
        long deadline = System.nanoTime() + FLUSH_NANOS;
        boolean marking = failure == null;
        for (Channel channel : channels.all()) {
            try {
                if (!marking) {
                    channel.queuePair().halt();
                } else if (channel.queuePair().haltAndMark()) {
                    marking = awaitMarker(deadline);
                }
            } catch (NativeFailure e) {
                marking = false;
                failures.add(e.getMessage());
            }
        }
        return failures;
    }

    private boolean awaitMarker(long deadline) throws NativeFailure {
        while (true) {
            if (cq.fetch()) {
                cq.next();
                if (cq.id() == SendQueue.MARKER_ID) {
                    return true;
                }
            } else if (System.nanoTime() - deadline > 0) {
                return false;
            } else {
                Thread.yield();
            }
        }
    }
}
