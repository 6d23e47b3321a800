package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.ByteArrayOutputStream;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.testing.Seed;

/** One rank of a {@link SteppedJob}: a transport, and a script of steps that are tried until each succeeds. */
public final class SteppedRank implements BtlContext {
    private final List<SteppedRank> ranks;
    private final Settings settings;
    private final Peers peers;
    private final Queue<BooleanSupplier> script = new ArrayDeque<>();
    private final Queue<Runnable> mail = new ConcurrentLinkedQueue<>();
    private final Map<Integer, List<Endpoint>> endpoints = new HashMap<>();
    private final Map<Integer, Queue<byte[]>> arrived = new HashMap<>();
    private final Map<Integer, ByteArrayOutputStream> partial = new HashMap<>();
    private final List<String> failures = new ArrayList<>();
    private final List<String> warnings = Collections.synchronizedList(new ArrayList<>());
    private final Btl btl;
    private Cursor sink;
    private boolean closed;

    SteppedRank(List<SteppedRank> ranks, Bootstrap bootstrap, Settings settings, BtlProvider provider)
            throws Unavailable {
        this.ranks = ranks;
        this.settings = settings;
        bootstrap.begin();
        peers = new Peers(bootstrap);
        btl = provider.open(this);
    }

    public static byte[] payload(long number, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(Seed.VALUE + number).nextBytes(bytes);
        return bytes;
    }

    public Btl btl() {
        return btl;
    }

    public List<Endpoint> endpoints(int peer) {
        return endpoints.computeIfAbsent(peer, key -> {
            try {
                return btl.reach(peer, ranks.get(peer).btl.address());
            } catch (Unavailable e) {
                throw new AssertionError(e);
            }
        });
    }

    /** Closes the endpoints to the peer, and forgets what they have delivered. */
    public void release(int peer) {
        btl.release(peer);
        endpoints.remove(peer);
        arrived.remove(peer);
        partial.remove(peer);
    }

    public Endpoint endpoint(int peer) {
        return endpoints(peer).get(0);
    }

    public Rdma rdma(int peer) {
        return endpoint(peer).rdma();
    }

    public List<String> failures() {
        return failures;
    }

    public List<String> warnings() {
        return warnings;
    }

    public SteppedRank then(BooleanSupplier step) {
        script.add(step);
        return this;
    }

    public SteppedRank act(Runnable action) {
        return then(() -> {
            action.run();
            return true;
        });
    }

    /** Adds the step of sending {@link #payload} of this number. */
    public SteppedRank send(int peer, long number, int length) {
        return send(peer, endpoint(peer), number, length);
    }

    public SteppedRank send(int peer, Endpoint endpoint, long number, int length) {
        Cursor data = new Cursor().bindBytes(payload(number, length), 0, length);
        return then(() -> endpoint.send(1, length, 0, 0, data, (int) data.remaining()) >= 0 && data.remaining() == 0);
    }

    /** Adds the step of receiving exactly that as the peer's next message. */
    public SteppedRank expect(int peer, long number, int length) {
        return then(() -> {
            byte[] message = arrivedFrom(peer).poll();
            if (message != null) {
                assertArrayEquals(payload(number, length), message);
            }
            return message != null;
        });
    }

    /** From now on each fragment is only copied to the start of the cursor. */
    public void receiveInto(Cursor cursor) {
        sink = cursor;
    }

    private Queue<byte[]> arrivedFrom(int peer) {
        return arrived.computeIfAbsent(peer, key -> new ArrayDeque<>());
    }

    boolean isDone() {
        return script.isEmpty();
    }

    boolean hasFailed() {
        return !failures.isEmpty();
    }

    void takeTurn(Random random) {
        if (closed) {
            return;
        }
        if (!mail.isEmpty() && random.nextBoolean()) {
            mail.remove().run();
        }
        if (random.nextBoolean()) {
            btl.progress();
        }
        for (int steps = 1 + random.nextInt(4); steps > 0 && !hasFailed() && !script.isEmpty(); steps--) {
            if (!script.element().getAsBoolean()) {
                return;
            }
            script.remove();
        }
    }

    public void close() {
        closed = true;
        btl.close();
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        if (sink != null) {
            sink.seek(0);
            sink.write(data, offset, length);
            return;
        }
        byte[] bytes = new byte[length];
        data.bytes().get(offset, bytes);
        ByteArrayOutputStream message = partial.computeIfAbsent(peer, key -> new ByteArrayOutputStream());
        message.writeBytes(bytes);
        if (message.size() == h0) {
            arrivedFrom(peer).add(message.toByteArray());
            message.reset();
        }
    }

    @Override
    public void meet(int peer) {
        endpoints(peer);
    }

    @Override
    public void peerFinished(int peer) {}

    @Override
    public void linkFailed(int peer, Endpoint endpoint, LinkFailure how, String reason) {
        failures.add(
                (how == LinkFailure.NO_CONNECTION ? "no connection to rank " : "lost rank ") + peer + ": " + reason);
    }

    @Override
    public void sendControl(int peer, byte[] message) {
        SteppedRank other = ranks.get(peer);
        other.post(() -> {
            other.endpoints(peers.self());
            other.btl.onControl(peers.self(), btl.address(), message);
        });
    }

    @Override
    public void post(Runnable task) {
        mail.add(task);
    }

    @Override
    public void warn(String message) {
        warnings.add(message);
    }

    @Override
    public void wakeUp() {}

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
        throw new UnsupportedOperationException();
    }

    @Override
    public SegmentPool segments() {
        throw new UnsupportedOperationException();
    }

    @Override
    public SelectionKey wakeOn(SelectableChannel channel, int interest) {
        throw new UnsupportedOperationException();
    }
}
