package org.braidmpi.btl.openib.queue;

import java.nio.ByteBuffer;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.RecvWr;
import org.braidmpi.btl.openib.verbs.Layout.Sge;
import org.braidmpi.btl.openib.verbs.Layout.SrqInitAttr;
import org.braidmpi.btl.openib.verbs.ProtectionDomain;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.Slab;
import org.jspecify.annotations.Nullable;

/**
 * Receive buffers, all posted when the queue is made and posted again in chains as they are read. A request's id is
 * the number of its buffer.
 */
public abstract sealed class ReceiveQueue {
    /** The fewest buffers that give one connection a window of 2. */
    static final int FEWEST_OWN_BUFFERS = 7;

    /** Messages that spend no credit: the probe, the farewell, and two that return credits. */
    private static final int UNCREDITED = 4;

    private static final int MOST_CREDITS = 64;
    private static final int LONGEST_CHAIN = 16;
    private static final int REQUEST_BYTES = RecvWr.SIZE + Sge.SIZE;

    final Device device;
    final Verbs.DataPath path;
    private final Slab slab;
    private final Region requests;
    private final long requestsAddress;
    private final int chainLength;
    private long chain;
    private int chained;

    private ReceiveQueue(Device device, Verbs.DataPath path, Slab slab) throws NativeFailure {
        this.device = device;
        this.path = path;
        this.slab = slab;
        chainLength = Math.max(1, Math.min(LONGEST_CHAIN, slab.count() / 8));
        requests = Slab.allocate(slab.count() * REQUEST_BYTES + Long.BYTES);
        requestsAddress = device.verbs().addressOf(requests.bytes());
        for (int buffer = 0; buffer < slab.count(); buffer++) {
            int request = buffer * REQUEST_BYTES;
            int sge = request + RecvWr.SIZE;
            requests.putLong(request + RecvWr.WR_ID, buffer);
            requests.putLong(request + RecvWr.SG_LIST, requestsAddress + sge);
            requests.putInt(request + RecvWr.NUM_SGE, 1);
            requests.putLong(sge + Sge.ADDR, slab.address(buffer));
            requests.putInt(sge + Sge.LENGTH, slab.bufferBytes());
            requests.putInt(sge + Sge.LKEY, (int) slab.key());
        }
    }

    public final Slab slab() {
        return slab;
    }

    /** How many messages one peer may have on their way here. */
    public abstract int window();

    public abstract boolean isShared();

    abstract int post(long first, long badRequest);

    abstract String call(int requestCount);

    /** The buffer has been read, and may be filled again. */
    public final void release(int buffer) throws NativeFailure {
        link(buffer);
        if (chained == chainLength) {
            postChain();
        }
    }

    private void link(int buffer) {
        int request = buffer * REQUEST_BYTES;
        requests.putLong(request + RecvWr.NEXT, chain);
        chain = requestsAddress + request;
        chained++;
    }

    private void postChain() throws NativeFailure {
        int status = post(chain, requestsAddress + requests.size() - Long.BYTES);
        int count = chained;
        chain = 0;
        chained = 0;
        if (status != 0) {
            throw NativeFailure.ofStatus(call(count), status);
        }
    }

    final void postAll() throws NativeFailure {
        for (int buffer = slab.count() - 1; buffer >= 0; buffer--) {
            link(buffer);
        }
        postChain();
    }

    /** The buffers that are posted at any time, and that no message without credit can need. */
    final int assured() {
        return slab.count() - chainLength - UNCREDITED;
    }

    /**
     * One queue for all peers. Their windows together may exceed it: a sender's device then tries again, for as long as
     * it takes.
     */
    static final class Shared extends ReceiveQueue {
        private final long handle;

        private Shared(Device device, Verbs.DataPath path, Slab slab, long handle) throws NativeFailure {
            super(device, path, slab);
            this.handle = handle;
        }

        /** Null if the device has no such queues. */
        static @Nullable Shared create(
                Device device, Verbs.DataPath path, ProtectionDomain domain, int count, int bytes, Teardown teardown)
                throws NativeFailure {
            ByteBuffer attributes = Layout.struct(SrqInitAttr.SIZE);
            attributes.putInt(SrqInitAttr.MAX_WR, count).putInt(SrqInitAttr.MAX_SGE, 1);
            String arguments = "max_wr=" + count;
            long handle;
            try {
                handle = device.created(
                        device.ibv().createSrq(domain.handle(), attributes), "ibv_create_srq", arguments);
            } catch (NativeFailure e) {
                if (e.isUnsupported()) {
                    return null;
                }
                throw e;
            }
            teardown.add(
                    Teardown.Stage.SHARED_QUEUE,
                    () -> device.check(device.ibv().destroySrq(handle), "ibv_destroy_srq", arguments));
            Shared queue = new Shared(device, path, teardown.own(new Slab(domain, count, bytes)), handle);
            queue.postAll();
            return queue;
        }

        long handle() {
            return handle;
        }

        @Override
        public int window() {
            return Math.min(MOST_CREDITS, Math.min(assured(), slab().count() / 2));
        }

        @Override
        public boolean isShared() {
            return true;
        }

        @Override
        int post(long first, long badRequest) {
            return path.postSrqRecv(handle, first, badRequest);
        }

        @Override
        String call(int requestCount) {
            return device.call("ibv_post_srq_recv", requestCount + " requests");
        }
    }

    /** The queue inside one queue pair. Its window is exact, so the peer always finds a buffer. */
    static final class Own extends ReceiveQueue {
        private final long qp;

        Own(Device device, Verbs.DataPath path, Slab slab, long qp) throws NativeFailure {
            super(device, path, slab);
            this.qp = qp;
            postAll();
        }

        @Override
        public int window() {
            return assured();
        }

        @Override
        public boolean isShared() {
            return false;
        }

        @Override
        int post(long first, long badRequest) {
            return path.postRecv(qp, first, badRequest);
        }

        @Override
        String call(int requestCount) {
            return device.call("ibv_post_recv", requestCount + " requests");
        }
    }
}
