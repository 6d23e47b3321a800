package org.braidmpi.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.rte.control.SocketControlPlane;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/**
 * One transport of one rank, driven as the BML drives it but more harshly: it sleeps at the first idle moment, and
 * only the transport can end the sleep, so a lost wake-up is a failure and not a delay.
 */
public final class TestRank implements BtlContext, AutoCloseable {
    private static final String ADDRESS_KEY = "address";
    private static final long PATIENCE_MILLIS = 40_000;

    /** What {@link #deliver} was given. */
    public record Fragment(int peer, int kind, long h0, long h1, long h2, byte[] payload) {}

    private final Bootstrap bootstrap;
    private final Settings settings;
    private final Peers peers;
    private final ControlPlane control;
    private final SegmentPool segments;
    private final Selector selector = Selector.open();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Fragment> arrived = new ArrayDeque<>();
    private final Queue<String> failures = new ArrayDeque<>();
    private final Map<Integer, List<Endpoint>> endpoints = new HashMap<>();
    private Consumer<Fragment> receiver = arrived::add;
    private @Nullable Btl btl;
    private volatile @Nullable String aborted;
    private boolean attached;
    private boolean sending;
    private boolean closed;
    private int sleeps;

    /** Collective, like Init. */
    public TestRank(Bootstrap bootstrap, Settings settings, BtlProvider provider) throws IOException, Unavailable {
        this.bootstrap = bootstrap;
        this.settings = settings;
        bootstrap.begin();
        bootstrap.onAbort(message -> {
            aborted = message;
            wakeUp();
        });
        peers = new Peers(bootstrap);
        segments = new SegmentPool(settings, peers.self());
        control = SocketControlPlane.open(bootstrap, peers, settings);
        control.listen(ControlPlane.Service.ROUTING, new Relay());
        try {
            btl = provider.open(this);
            bootstrap.put(ADDRESS_KEY, btl.address());
            barrier();
            for (int peer : btl.hostLocal() ? peers.layout().localRanks() : new int[0]) {
                if (peer != rank()) {
                    endpoint(peer);
                }
            }
            barrier();
            btl.attach();
            attached = true;
        } catch (Unavailable | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    public int rank() {
        return peers.self();
    }

    public Btl btl() {
        return Objects.requireNonNull(btl);
    }

    /** How often the rank has gone to sleep. */
    public int sleeps() {
        return sleeps;
    }

    public Endpoint endpoint(int peer) {
        List<Endpoint> known = endpoints.get(peer);
        if (known == null) {
            try {
                known = btl().reach(peer, Objects.requireNonNull(peers.lookup(peer, ADDRESS_KEY)));
            } catch (Unavailable e) {
                throw new AssertionError("rank " + peer + " is out of reach: " + e.reason(), e);
            }
            endpoints.put(peer, known);
        }
        return known.get(0);
    }

    /** One {@link Endpoint#send}, with checks of what it may take. */
    public int trySend(int peer, int kind, long h0, long h1, long h2, Cursor data, int length) {
        long before = data.position();
        Endpoint endpoint = endpoint(peer);
        sending = true;
        int taken;
        try {
            taken = endpoint.send(kind, h0, h1, h2, data, length);
        } finally {
            sending = false;
        }
        assertEquals(Math.max(taken, 0), data.position() - before, "the cursor moves by what was taken");
        boolean wellCut = taken >= Endpoint.WHOLE_BYTES && taken < length && taken % Endpoint.SPLIT_ALIGNMENT == 0;
        assertTrue(taken == Endpoint.REFUSED || taken == length || wellCut, () -> taken + " of " + length + " taken");
        return taken;
    }

    /** Sends the rest of the cursor. Each fragment has the offset of its bytes in h1, and the length of all in h2. */
    public void send(int peer, int kind, long h0, Cursor data) {
        do {
            await(() -> trySend(peer, kind, h0, data.position(), data.length(), data, (int) data.remaining()) >= 0);
        } while (data.remaining() > 0);
    }

    public void send(int peer, int kind, long h0, byte[] payload) {
        send(peer, kind, h0, new Cursor().bindBytes(payload, 0, payload.length));
    }

    public @Nullable Fragment poll() {
        return arrived.poll();
    }

    public Fragment next() {
        await(() -> !arrived.isEmpty());
        return arrived.remove();
    }

    /** The next message that one peer sent with {@link #send}, put together again. */
    public Fragment receive() {
        Fragment first = next();
        byte[] whole = new byte[(int) first.h2()];
        int filled = 0;
        for (Fragment part = first; ; part = next()) {
            assertEquals(first.h0(), part.h0(), "the message of a fragment");
            assertEquals(filled, part.h1(), "the offset of a fragment");
            System.arraycopy(part.payload(), 0, whole, filled, part.payload().length);
            filled += part.payload().length;
            if (filled == whole.length) {
                return new Fragment(first.peer(), first.kind(), first.h0(), 0, whole.length, whole);
            }
        }
    }

    /** From now on fragments go here, from inside {@link #deliver}. */
    public void onFragment(Consumer<Fragment> handler) {
        receiver = handler;
        while (!arrived.isEmpty()) {
            handler.accept(arrived.remove());
        }
    }

    /** Waits until the transport reports a failure; in any other wait, one fails the test. */
    public String awaitFailure() {
        await(() -> !failures.isEmpty());
        return failures.remove();
    }

    /** Runs posted tasks, but not the transport's progress. */
    public int runTasks() {
        int events = 0;
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
            events++;
        }
        return events;
    }

    public int progress() {
        return attached ? runTasks() + btl().progress() : 0;
    }

    /** Once the condition has been true it is not asked again, so it may act. */
    public void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (aborted != null || !failures.isEmpty()) {
                throw new AssertionError(aborted == null ? failures.peek() : aborted);
            }
            if (progress() == 0 && sleepUnless(condition)) {
                return;
            }
        }
    }

    private boolean sleepUnless(BooleanSupplier condition) {
        boolean allowed = !attached || btl().prepareToSleep();
        boolean interrupted = false;
        try {
            boolean idle = progress() == 0;
            if (condition.getAsBoolean()) {
                return true;
            }
            if (allowed && idle && failures.isEmpty()) {
                sleeps++;
                interrupted = Thread.interrupted();
                long start = System.nanoTime();
                selector.select(PATIENCE_MILLIS);
                selector.selectedKeys().clear();
                long slept = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                assertTrue(slept < PATIENCE_MILLIS - 100, "nothing woke rank " + rank());
            } else {
                LockSupport.parkNanos(1);
            }
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            if (attached) {
                btl().awake();
            }
        }
    }

    public void barrier() {
        AtomicBoolean released = new AtomicBoolean();
        bootstrap.barrier(() -> {
            released.set(true);
            wakeUp();
        });
        await(released::get);
    }

    /** Collective, like Finalize. */
    public void finish() {
        barrier();
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
        while (!btl().drain()) {
            assertTrue(deadline - System.nanoTime() > 0, "the transport does not drain");
            progress();
            LockSupport.parkNanos(1);
        }
        barrier();
        assertEquals(0, arrived.size(), "fragments that nobody expected");
        assertEquals(List.of(), List.copyOf(failures));
        close();
    }

    /** Without {@link #finish}, this is the rank's death. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            if (btl != null) {
                btl.close();
            }
            control.close();
            segments.close();
            Sockets.discard(selector);
        }
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public Peers peers() {
        return peers;
    }

    @Override
    public ControlPlane control() {
        return control;
    }

    @Override
    public SegmentPool segments() {
        return segments;
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        assertFalse(sending, "a send must not deliver");
        assertTrue(length == 0 || offset % 8 == 0, "a payload starts at a multiple of 8");
        endpoint(peer);
        byte[] payload = new byte[length];
        data.bytes().get(offset, payload);
        receiver.accept(new Fragment(peer, kind, h0, h1, h2, payload));
        assertEquals(ByteBuffer.wrap(payload), data.bytes().slice(offset, length), "the payload, late in deliver");
    }

    @Override
    public void meet(int peer) {
        endpoint(peer);
    }

    @Override
    public void peerFinished(int peer) {}

    @Override
    public void linkFailed(int peer, Endpoint endpoint, LinkFailure how, String reason) {
        post(() -> failures.add(how + " to rank " + peer + ": " + reason));
    }

    @Override
    public void sendControl(int peer, byte[] message) {
        control.send(peer, ControlPlane.Service.ROUTING, message);
    }

    @Override
    public SelectionKey wakeOn(SelectableChannel channel, int interest) throws ClosedChannelException {
        return channel.register(selector, interest);
    }

    @Override
    public void wakeUp() {
        selector.wakeup();
    }

    @Override
    public void post(Runnable task) {
        tasks.add(task);
        wakeUp();
    }

    @Override
    public void warn(String message) {
        System.err.println("rank " + rank() + ": " + message);
    }

    private final class Relay implements ControlPlane.Handler {
        @Override
        public void onMessage(int peer, byte[] message) {
            post(() -> {
                endpoint(peer);
                btl().onControl(peer, Objects.requireNonNull(peers.lookup(peer, ADDRESS_KEY)), message);
            });
        }

        @Override
        public void onUnreachable(int peer, String reason) {
            post(() -> failures.add("no control connection to rank " + peer + ": " + reason));
        }
    }
}
