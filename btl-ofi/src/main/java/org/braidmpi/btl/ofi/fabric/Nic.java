package org.braidmpi.btl.ofi.fabric;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Arena;
import org.braidmpi.base.ffi.Functions;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.base.ffi.SignalHandlers;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.rdma.LockedMemory;
import org.braidmpi.rdma.Registrar;
import org.jspecify.annotations.Nullable;

/**
 * One open endpoint, with its fabric, domain, address vector and completion queue. The library takes one thread at a
 * time, so every call into it holds this object's monitor. Calls that post work return 0 or a negated error.
 */
public final class Nic implements Registrar {
    /** The highest byte of a remote address says which of a rank's endpoints it was registered with. */
    public static final int EPOCH_SHIFT = 56;

    private static final int NO_DESCRIPTOR = -1;
    private static final int KEY_TRIES = 16;

    // The layout of the scratch memory.
    private static final int IOV = Fi.AMPLE_BYTES;
    private static final int DESC = IOV + 16;
    private static final int RMA_IOV = DESC + 8;

    private final Libfabric library;
    private final Functions functions;
    private final Offer offer;
    private final int epoch;
    private final Arena arena = new Arena();
    private final long scratch = arena.allocate(2 * Fi.AMPLE_BYTES);
    private final long result = arena.words(0);
    private final Map<ByteBuffer, Long> addresses = new HashMap<>();
    private final SplittableRandom keys = new SplittableRandom(ThisHost.randomLong());

    /** In the order of opening. */
    private final ArrayDeque<Long> objects = new ArrayDeque<>();

    private long fabric;
    private long domain;
    private long queue;
    private long vector;
    private long endpoint;
    private long send;
    private long inject;
    private long receive;
    private long readQueue;
    private byte[] name = {};
    private int descriptor = NO_DESCRIPTOR;
    private boolean hasRma;

    /** A close has failed. Any further one could crash. */
    private boolean stuck;

    private Nic(Libfabric library, Offer offer, int epoch) {
        this.library = library;
        this.offer = offer;
        this.epoch = epoch;
        functions = library.functions();
    }

    /** What to open. {@code completions} is the most work that will ever be pending. */
    public record Wish(Offers.Choice choice, String wanted, boolean rma, int completions, int peers) {}

    /** Opens it whole, or releases all that it took. */
    public static Nic open(Libfabric library, Wish wish, int epoch) throws Unavailable {
        return SignalHandlers.keep(() -> {
            try (Offers offers = new Offers(library)) {
                Offer offer = offers.choose(wish.choice(), wish.rma());
                if (offer == null) {
                    throw new Unavailable("libfabric " + library.version() + " has no usable " + wish.wanted()
                            + "; it offers " + offers.providers());
                }
                Nic nic = new Nic(library, offer, epoch);
                try {
                    nic.setUp(wish);
                } catch (NativeFailure e) {
                    nic.close();
                    throw e;
                }
                return nic;
            } catch (NativeFailure e) {
                throw new Unavailable(e.getMessage(), e);
            }
        });
    }

    private void setUp(Wish wish) throws NativeFailure {
        int status =
                (int) library.call("fi_fabric", NativeMemory.getLong(offer.info() + Fi.INFO_FABRIC_ATTR), result, 0);
        if (status != 0) {
            throw library.failure("fi_fabric(" + offer + ")", status);
        }
        fabric = NativeMemory.getLong(result);
        objects.add(fabric);
        domain = create(Method.DOMAIN, fabric, offer.info());
        openQueue(wish.completions());
        long attributes = arena.allocate(Fi.AMPLE_BYTES);
        NativeMemory.putInt(attributes, Fi.AV_TABLE);
        NativeMemory.putLong(attributes + Fi.AV_ATTR_COUNT, wish.peers());
        vector = create(Method.AV_OPEN, domain, attributes);
        endpoint = create(Method.ENDPOINT, domain, offer.info());
        call(Method.BIND, endpoint, vector, 0);
        call(Method.BIND, endpoint, queue, Fi.SEND | Fi.RECV);
        call(Method.CONTROL, endpoint, Fi.ENABLE, 0);
        long text = arena.allocate(Fi.AMPLE_BYTES);
        NativeMemory.putLong(result, Fi.AMPLE_BYTES);
        call(Method.GETNAME, endpoint, text, result);
        name = NativeMemory.getBytes(text, (int) NativeMemory.getLong(result));
        send = require(Method.SEND, endpoint);
        receive = require(Method.RECV, endpoint);
        readQueue = require(Method.CQ_READ, queue);
        inject = Method.INJECT.of(endpoint);
        hasRma = wish.rma() && offer.hasRma() && Method.READMSG.of(endpoint) != 0 && Method.WRITEMSG.of(endpoint) != 0;
    }

    /** With a descriptor to sleep on, if the provider has one. */
    private void openQueue(int entries) throws NativeFailure {
        long attributes = arena.allocate(Fi.AMPLE_BYTES);
        NativeMemory.putLong(attributes, entries);
        NativeMemory.putInt(attributes + Fi.CQ_ATTR_FORMAT, Fi.CQ_FORMAT_DATA);
        NativeMemory.putInt(attributes + Fi.CQ_ATTR_WAIT_OBJ, Fi.WAIT_FD);
        try {
            queue = create(Method.CQ_OPEN, domain, attributes);
            call(Method.CONTROL, queue, Fi.GETWAIT, result);
            descriptor = Method.TRYWAIT.of(fabric) == 0 ? NO_DESCRIPTOR : NativeMemory.getInt(result);
        } catch (NativeFailure e) {
            NativeMemory.putInt(attributes + Fi.CQ_ATTR_WAIT_OBJ, 0);
            queue = queue != 0 ? queue : create(Method.CQ_OPEN, domain, attributes);
        }
    }

    private long create(Method method, long parent, long attributes) throws NativeFailure {
        call(method, parent, attributes, result, 0);
        objects.add(NativeMemory.getLong(result));
        return objects.getLast();
    }

    private int call(Method method, long object, long... arguments) throws NativeFailure {
        return library.call(method, offer.toString(), object, arguments);
    }

    private long require(Method method, long object) throws NativeFailure {
        if (method.of(object) == 0) {
            throw failure(method, NativeFailure.ENOSYS);
        }
        return method.of(object);
    }

    public NativeFailure failure(Method method, int code) {
        return library.failure(method + "(" + offer + ")", code);
    }

    /** Its {@code info} is gone. */
    public Offer offer() {
        return offer;
    }

    public byte[] name() {
        return name;
    }

    public int epoch() {
        return epoch;
    }

    public boolean hasRma() {
        return hasRma;
    }

    public long injectBytes() {
        return inject == 0 ? 0 : offer.injectBytes();
    }

    /** The number by which the other calls know the endpoint of this name. */
    public synchronized long insert(byte[] peerName) throws NativeFailure {
        Long known = addresses.get(ByteBuffer.wrap(peerName));
        if (known != null) {
            return known;
        }
        NativeMemory.putBytes(scratch, Arrays.copyOf(peerName, Fi.AMPLE_BYTES));
        if (call(Method.AV_INSERT, vector, scratch, 1, result, 0, 0) != 1) {
            throw failure(Method.AV_INSERT, NativeFailure.EINVAL);
        }
        addresses.put(ByteBuffer.wrap(peerName), NativeMemory.getLong(result));
        return NativeMemory.getLong(result);
    }

    /** The library copies the bytes, and reports nothing more. */
    public synchronized int inject(long bytes, int length, long to) {
        return (int) functions.call(inject, endpoint, bytes, length, to, 0, 0);
    }

    public synchronized int send(long bytes, int length, long localKey, long to, long context) {
        return (int) functions.call(send, endpoint, bytes, length, localKey, to, context);
    }

    public synchronized int receive(long bytes, int length, long localKey, long context) {
        return (int) functions.call(receive, endpoint, bytes, length, localKey, Fi.ADDR_UNSPEC, context);
    }

    /** A write completes only once its bytes have arrived. */
    public synchronized int transfer(
            boolean writing, long bytes, int length, long localKey, long peer, long address, long key, long context) {
        NativeMemory.putLong(scratch + IOV, bytes);
        NativeMemory.putLong(scratch + IOV + Long.BYTES, length);
        NativeMemory.putLong(scratch + DESC, localKey);
        NativeMemory.putLong(scratch + RMA_IOV, address & ((1L << EPOCH_SHIFT) - 1));
        NativeMemory.putLong(scratch + RMA_IOV + Long.BYTES, length);
        NativeMemory.putLong(scratch + RMA_IOV + 2 * Long.BYTES, key);
        NativeMemory.putLong(scratch, scratch + IOV);
        NativeMemory.putLong(scratch + Fi.MSG_DESC, scratch + DESC);
        NativeMemory.putLong(scratch + Fi.MSG_IOV_COUNT, 1);
        NativeMemory.putLong(scratch + Fi.MSG_ADDR, peer);
        NativeMemory.putLong(scratch + Fi.MSG_RMA_IOV, scratch + RMA_IOV);
        NativeMemory.putLong(scratch + Fi.MSG_RMA_IOV_COUNT, 1);
        NativeMemory.putLong(scratch + Fi.MSG_CONTEXT, context);
        long flags = Fi.COMPLETION | (writing ? Fi.DELIVERY_COMPLETE : 0);
        return (int) functions.call(
                (writing ? Method.WRITEMSG : Method.READMSG).of(endpoint), endpoint, scratch, flags, 0, 0, 0);
    }

    /** Also moves all work on. Returns the number of entries, or a negated error. The caller holds the monitor. */
    public int readCompletions(long entries, int most) {
        return (int) functions.call(readQueue, queue, entries, most, 0, 0, 0);
    }

    /** As {@link #readCompletions}, after {@link Fi#EAVAIL}. The entry must be zeroed. */
    public int readError(long entry) {
        long function = Method.CQ_READERR.of(queue);
        return function == 0 ? -NativeFailure.ENOSYS : (int) functions.call(function, queue, entry, 0);
    }

    /** Blocks until there may be news, or for so long. Returns false at once if the provider cannot say. */
    public boolean awaitNews(int millis) {
        if (descriptor == NO_DESCRIPTOR) {
            return false;
        }
        int status;
        synchronized (this) {
            NativeMemory.putLong(result, queue);
            status = (int) functions.call(Method.TRYWAIT.of(fabric), fabric, result, 1, 0, 0, 0);
        }
        if (status == 0) {
            Libc.INSTANCE.awaitReadable(descriptor, millis);
        }
        return status == 0 || status == -NativeFailure.EAGAIN;
    }

    @Override
    public long addressOf(Buffer buffer) {
        return NativeMemory.addressOf(buffer);
    }

    @Override
    public synchronized Keys register(long address, long length, int access) throws NativeFailure {
        if (access == LOCAL_WRITE && !offer.needs(Fi.MR_LOCAL)) {
            return new Keys(0, 0, 0, 0);
        }
        long region = newRegion(address, length, access);
        if (offer.needs(Fi.MR_ENDPOINT)) {
            try {
                call(Method.BIND, region, endpoint, 0);
                call(Method.CONTROL, region, Fi.ENABLE, 0);
            } catch (NativeFailure e) {
                call(Method.CLOSE, region);
                throw e;
            }
        }
        return new Keys(
                region,
                NativeMemory.getLong(region + Fi.MR_DESC),
                NativeMemory.getLong(region + Fi.MR_KEY),
                (long) epoch << EPOCH_SHIFT | (offer.needs(Fi.MR_VIRT_ADDR) ? address : 0));
    }

    private long newRegion(long address, long length, int access) throws NativeFailure {
        NativeMemory.putBytes(scratch, new byte[Fi.AMPLE_BYTES]);
        NativeMemory.putLong(scratch + IOV, address);
        NativeMemory.putLong(scratch + IOV + Long.BYTES, length);
        NativeMemory.putLong(scratch, scratch + IOV);
        NativeMemory.putLong(scratch + Fi.MR_ATTR_IOV_COUNT, 1);
        NativeMemory.putLong(scratch + Fi.MR_ATTR_ACCESS, rightsFor(access));
        for (int tries = 1; ; tries++) {
            // A key that is ours to choose is random, since it is all that keeps a stranger out.
            long key = keys.nextLong() >>> Math.max(1, Long.SIZE - Byte.SIZE * offer.keyBytes());
            NativeMemory.putLong(scratch + Fi.MR_ATTR_REQUESTED_KEY, offer.needs(Fi.MR_PROV_KEY) ? 0 : key);
            try {
                library.call(Method.MR_REGATTR, offer + ", " + length + " bytes", domain, scratch, 0, result);
                return NativeMemory.getLong(result);
            } catch (NativeFailure e) {
                if (e.errno() != Fi.ENOKEY || tries == KEY_TRIES) {
                    throw e;
                }
            }
        }
    }

    private long rightsFor(int access) {
        long local = (access & LOCAL_WRITE) != 0 ? Fi.SEND | Fi.WRITE | Fi.RECV | Fi.READ : Fi.SEND | Fi.WRITE;
        return (hasRma ? local : local & (Fi.SEND | Fi.RECV))
                | ((access & REMOTE_READ) != 0 ? Fi.REMOTE_READ : 0)
                | ((access & REMOTE_WRITE) != 0 ? Fi.REMOTE_WRITE : 0);
    }

    @Override
    public synchronized void deregister(Keys region, @Nullable Object memory) throws NativeFailure {
        if (memory != null && stuck) {
            LockedMemory.leak(memory);
        }
        try {
            if (region.handle() != 0 && !stuck) {
                call(Method.CLOSE, region.handle());
            }
        } catch (NativeFailure e) {
            LockedMemory.leak(Objects.requireNonNullElse(memory, region));
            throw e;
        }
    }

    /**
     * Before version 1.18, the provider over TCP frees a half-received read twice when its endpoint closes, and
     * crashes. It moves nothing unless it is called, so such an endpoint is as harmless left open.
     */
    public boolean crashesIfClosedDuringARead() {
        return offer.provider().equals("tcp;ofi_rxm") && library.versionToAskFor() < (1 << 16 | 18);
    }

    /** From now on nothing is closed, and registered memory is never freed. */
    public synchronized void abandon() {
        stuck = true;
    }

    /** Drops all pending work. Returns what went wrong, if anything; memory in use must then never be freed. */
    public synchronized @Nullable NativeFailure closeEndpoint() {
        return closeDownTo(objects.size() - 1);
    }

    /** As {@link #closeEndpoint}, for everything. The regions must be gone. */
    public synchronized @Nullable NativeFailure close() {
        NativeFailure failure = closeDownTo(0);
        arena.close();
        return failure;
    }

    private @Nullable NativeFailure closeDownTo(int left) {
        try {
            while (objects.size() > left && !stuck) {
                call(Method.CLOSE, objects.removeLast());
            }
            return null;
        } catch (NativeFailure e) {
            stuck = true;
            return e;
        }
    }
}
