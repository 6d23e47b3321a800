package org.braidmpi.btl.openib.queue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.port.Port;
import org.braidmpi.btl.openib.queue.Teardown.Stage;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.QpInitAttr;
import org.braidmpi.btl.openib.verbs.ProtectionDomain;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.rdma.BufferPool;
import org.braidmpi.rdma.Registrar;
import org.braidmpi.rdma.Slab;
import org.jspecify.annotations.Nullable;

/** All that a rank holds of one port. It opens whole, or releases what it took and says why. */
public final class PortResources {
    /** A device cannot be asked how much it takes inline, only tried. */
    private static final int[] INLINE_SIZES = {256, 128, 96, 64, 48, 0};

    private static final int FEWEST_SHARED_BUFFERS = 8;
    private static final int OWN_BUFFERS = 24;
    private static final int LARGEST_FIXED_CQ = 65_535;
    private static final int BOUNCE_BUFFERS = 8;
    private static final int BOUNCE_BYTES = 128 << 10;

    private final Port port;
    private final Tuning tuning;
    private final Teardown teardown;
    private final Device device;
    private final Verbs.DataPath path;
    private final ProtectionDomain domain;
    private final long channel;
    private final CompletionQueue cq;
    private final ReceiveQueue.@Nullable Shared sharedQueue;
    private final BufferPool sendBuffers;
    private final Poster poster;
    private final int sendDepth;
    private final int inlineBytes;
    private @Nullable BufferPool bounceBuffers;
    /** What each queue pair holds. */
    private final Set<Teardown> queuePairs = new LinkedHashSet<>();

    public static PortResources open(Verbs verbs, Port port, Tuning tuning) throws Unavailable {
        Teardown teardown = new Teardown();
        try {
            return new PortResources(verbs, port, tuning, teardown);
        } catch (NativeFailure | Unavailable e) {
            teardown.run();
            throw cannotOpen(port, e);
        } catch (RuntimeException | Error e) {
            teardown.run();
            throw e;
        }
    }

    public static Unavailable cannotOpen(Port port, Throwable cause) {
        return new Unavailable(port.name() + " cannot be set up: " + cause.getMessage(), cause);
    }

    private PortResources(Verbs verbs, Port port, Tuning tuning, Teardown teardown) throws NativeFailure, Unavailable {
        this.port = port;
        this.tuning = tuning;
        this.teardown = teardown;
        Device.Limits limits = port.limits();
        sendDepth = Math.min(tuning.sendDepth(), limits.queueDepth() - 1);
        if (limits.queueDepth() < ReceiveQueue.FEWEST_OWN_BUFFERS || port.messageBytes() < tuning.bufferBytes()) {
            throw new Unavailable("queues of " + limits.queueDepth() + " requests and messages of "
                    + port.messageBytes() + " bytes are too small");
        }
        device = Device.open(verbs, port.address().device());
        teardown.add(Stage.DEVICE, device::close);
        path = verbs.dataPath(device.context());
        domain = new ProtectionDomain(device, limits.regionBytes(), tuning.relaxedOrdering());
        teardown.add(Stage.DOMAIN, domain::close);
        channel = device.created(device.ibv().createCompChannel(device.context()), "ibv_create_comp_channel", "");
        teardown.add(
                Stage.CHANNEL,
                () -> device.check(device.ibv().destroyCompChannel(channel), "ibv_destroy_comp_channel", ""));
        cq = new CompletionQueue(device, path, channel, cqSizes(), teardown);
        sharedQueue = createSharedQueue();
        sendBuffers = new BufferPool(teardown.own(new Slab(domain, tuning.sendBuffers(), tuning.bufferBytes())));
        poster = new Poster(device, path);
        inlineBytes = probe();
    }

    /** A queue that cannot grow starts with room for the whole job. */
    private CompletionQueue.Sizes cqSizes() throws Unavailable {
        Device.Limits limits = port.limits();
        int most = tuning.largestCq() > 0 ? Math.min(tuning.largestCq(), limits.cqEntries()) : limits.cqEntries();
        if (most < CompletionQueue.FLOOR) {
            String cause = most == tuning.largestCq() ? "btl_openib_max_cq_size is " : "the device allows only ";
            throw new Unavailable(
                    "a completion queue needs " + CompletionQueue.FLOOR + " entries, but " + cause + most);
        }
        long forJob = Math.max((long) tuning.peers() * Math.max(sendDepth, OWN_BUFFERS), tuning.receiveBuffers());
        int first = limits.resizesSafely() ? 0 : CompletionQueue.roomFor(Math.min(2 * forJob + 2, LARGEST_FIXED_CQ));
        return new CompletionQueue.Sizes(Math.max(first, tuning.smallestCq()), most, limits.resizesSafely());
    }

    private ReceiveQueue.@Nullable Shared createSharedQueue() throws NativeFailure {
        int wanted = Math.min(tuning.receiveBuffers(), port.limits().sharedQueueDepth());
        if (!tuning.useSharedQueue() || wanted < FEWEST_SHARED_BUFFERS) {
            return null;
        }
        cq.growFor(0, wanted);
        int count = Math.min(wanted, cq.receiveRoom());
        ReceiveQueue.Shared queue =
                ReceiveQueue.Shared.create(device, path, domain, count, tuning.bufferBytes(), teardown);
        cq.reserveReceives(queue == null ? 0 : count);
        return queue;
    }

    /** Proves that the device makes reliable connections, and returns how many bytes it takes inline. */
    private int probe() throws NativeFailure {
        for (int step = 0; ; step++) {
            int size = Math.min(INLINE_SIZES[step], tuning.inlineBytes());
            ByteBuffer attributes = attributes(size, ReceiveQueue.FEWEST_OWN_BUFFERS);
            long qp;
            try {
                qp = create(attributes);
            } catch (NativeFailure e) {
                if (size == 0) {
                    throw e;
                }
                continue;
            }
            destroy(qp);
            return Math.min(size, attributes.getInt(QpInitAttr.MAX_INLINE_DATA));
        }
    }

    /** A queue pair that is ready to be connected. */
    public QueuePair createQueuePair() throws NativeFailure, Unavailable {
        Teardown parts = new Teardown();
        queuePairs.add(parts);
        try {
            return createQueuePair(parts);
        } catch (NativeFailure | Unavailable e) {
            queuePairs.remove(parts);
            parts.run();
            throw e;
        }
    }

    private QueuePair createQueuePair(Teardown parts) throws NativeFailure, Unavailable {
        ReceiveQueue.Shared shared = sharedQueue;
        cq.growFor((long) queuePairs.size() * sendDepth, shared == null ? OWN_BUFFERS : 0);
        int ownBuffers = shared == null ? ownBuffers() : 0;
        long qp = create(attributes(inlineBytes, ownBuffers));
        parts.add(Stage.QUEUE_PAIRS, () -> destroy(qp));
        QueuePair.initialize(device, qp, port);
        int number = device.verbs().readInt(qp + Layout.Qp.QP_NUM);
        SendQueue sends = new SendQueue(qp, number, sendDepth, poster, cq);
        if (shared != null) {
            return new QueuePair(device, qp, number, sends, shared, parts);
        }
        Slab buffers = parts.own(new Slab(domain, ownBuffers, tuning.bufferBytes()));
        cq.reserveReceives(ownBuffers);
        parts.add(Stage.MEMORY, () -> cq.reserveReceives(-ownBuffers));
        return new QueuePair(device, qp, number, sends, new ReceiveQueue.Own(device, path, buffers, qp), parts);
    }

    /** Destroys a halted queue pair whose completions have been read. Returns what could not be released. */
    public List<String> destroy(QueuePair qp) {
        queuePairs.remove(qp.parts);
        List<String> failures = qp.parts.run();
        qp.sends().retireAll();
        return failures;
    }

    /** A request of a queue pair that is gone has completed. If it took a shared buffer, that serves again. */
    public void releaseShared(long id) throws NativeFailure {
        if (sharedQueue != null && id >= 0) {
            sharedQueue.release((int) id);
        }
    }

    /** Takes at most a quarter of the room that is left, so that later peers find some. */
    private int ownBuffers() throws Unavailable {
        if (cq.receiveRoom() < ReceiveQueue.FEWEST_OWN_BUFFERS) {
            throw new Unavailable("a completion queue of " + cq.capacity() + " entries has no room for another peer");
        }
        int wanted = Math.min(OWN_BUFFERS, port.limits().queueDepth());
        return Math.max(ReceiveQueue.FEWEST_OWN_BUFFERS, Math.min(wanted, cq.receiveRoom() / 4));
    }

    private ByteBuffer attributes(int inline, int ownBuffers) {
        ByteBuffer attributes = Layout.struct(QpInitAttr.SIZE)
                .putLong(QpInitAttr.SEND_CQ, cq.handle())
                .putLong(QpInitAttr.RECV_CQ, cq.handle())
                .putInt(QpInitAttr.MAX_SEND_WR, sendDepth + 1)
                .putInt(QpInitAttr.MAX_SEND_SGE, 1)
                .putInt(QpInitAttr.MAX_INLINE_DATA, inline)
                .putInt(QpInitAttr.QP_TYPE, Codes.QPT_RC);
        if (sharedQueue != null) {
            return attributes.putLong(QpInitAttr.SRQ, sharedQueue.handle());
        }
        return attributes.putInt(QpInitAttr.MAX_RECV_WR, ownBuffers).putInt(QpInitAttr.MAX_RECV_SGE, 1);
    }

    private long create(ByteBuffer attributes) throws NativeFailure {
        String arguments = "RC, max_send_wr=" + attributes.getInt(QpInitAttr.MAX_SEND_WR) + ", "
                + (sharedQueue != null ? "SRQ" : "max_recv_wr=" + attributes.getInt(QpInitAttr.MAX_RECV_WR))
                + ", max_inline_data=" + attributes.getInt(QpInitAttr.MAX_INLINE_DATA);
        return device.created(device.ibv().createQp(domain.handle(), attributes), "ibv_create_qp", arguments);
    }

    private void destroy(long qp) throws NativeFailure {
        int number = device.verbs().readInt(qp + Layout.Qp.QP_NUM);
        device.check(device.ibv().destroyQp(qp), "ibv_destroy_qp", "qp=" + number);
    }

    /** Larger buffers, for reading and writing arrays. If they cannot be had, the send buffers serve. */
    public BufferPool bounceBuffers() {
        if (bounceBuffers == null) {
            try {
                bounceBuffers = new BufferPool(teardown.own(new Slab(domain, BOUNCE_BUFFERS, BOUNCE_BYTES)));
            } catch (NativeFailure e) {
                bounceBuffers = sendBuffers;
            }
        }
        return bounceBuffers;
    }

    public Port port() {
        return port;
    }

    public Tuning tuning() {
        return tuning;
    }

    public Teardown teardown() {
        return teardown;
    }

    public Device device() {
        return device;
    }

    public Registrar registrar() {
        return domain;
    }

    public long channel() {
        return channel;
    }

    public CompletionQueue cq() {
        return cq;
    }

    public BufferPool sendBuffers() {
        return sendBuffers;
    }

    public Poster poster() {
        return poster;
    }

    public int inlineBytes() {
        return inlineBytes;
    }

    /** For {@code braid info}. */
    public String describe() {
        String receives = sharedQueue == null
                ? "a receive queue for each peer"
                : "an SRQ of " + sharedQueue.slab().count() + " buffers";
        return "a CQ of " + cq.capacity() + " entries, " + receives + ", send depth " + sendDepth + ", " + inlineBytes
                + " bytes inline";
    }

    /** Returns what could not be released. */
    public List<String> close() {
        List<String> failures = new ArrayList<>();
        for (Teardown parts : queuePairs) {
            failures.addAll(parts.run());
        }
        queuePairs.clear();
        failures.addAll(teardown.run());
        return failures;
    }
}
