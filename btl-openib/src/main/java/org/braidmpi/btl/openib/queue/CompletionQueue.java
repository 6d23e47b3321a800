package org.braidmpi.btl.openib.queue;

import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.Wc;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.Slab;

/**
 * The one completion queue of a port, and the budget that keeps it from overflowing: half of its entries are for posted
 * receives, one is for the marker that drains a queue pair, and the rest are for sends. Unsignalled sends count,
 * because an error flushes them all.
 */
public final class CompletionQueue {
    public static final int FLOOR = 64;

    /** Cards keep one entry spare and round up to a power of two, so 1024 would pin twice the memory. */
    private static final int FIRST_SIZE = 1023;

    private static final int GROWTH = 4;
    private static final int BATCH = 16;

    private final Device device;
    private final Verbs.DataPath path;
    private final long handle;
    private final Region batch;
    private final long batchAddress;
    private int ceiling;
    private int capacity;
    private int sendLimit;
    private int sends;
    private int receives;
    private int current;
    private int end;

    /** The entries to start with at least, and never to exceed. */
    record Sizes(int least, int most, boolean mayResize) {}

    CompletionQueue(Device device, Verbs.DataPath path, long channel, Sizes sizes, Teardown teardown)
            throws NativeFailure, Unavailable {
        this.device = device;
        this.path = path;
        batch = Slab.allocate(BATCH * Wc.SIZE);
        batchAddress = device.verbs().addressOf(batch.bytes());
        int first = Math.min(Math.max(FIRST_SIZE, sizes.least()), sizes.most());
        handle = create(channel, first);
        teardown.add(
                Teardown.Stage.COMPLETION_QUEUE,
                () -> device.check(device.ibv().destroyCq(handle), "ibv_destroy_cq", "cqe=" + capacity));
        if (capacity < FLOOR) {
            throw new Unavailable("a completion queue needs " + FLOOR + " entries, but the driver gave " + capacity);
        }
        ceiling = !sizes.mayResize() || capacity < first ? capacity : sizes.most();
    }

    /** The size that holds so many entries and wastes no memory. */
    static int roomFor(long entries) {
        return (int) Math.min(Integer.MAX_VALUE, 2 * Long.highestOneBit(entries) - 1);
    }

    private long create(long channel, int first) throws NativeFailure {
        for (int entries = first; ; entries = Math.max(entries / 2, FLOOR)) {
            try {
                long cq = device.ibv().createCq(device.context(), entries, 0, channel, 0);
                setCapacity(device.created(cq, "ibv_create_cq", "cqe=" + entries), entries);
                return cq;
            } catch (NativeFailure e) {
                if (!e.isTooMuch() || entries == FLOOR) {
                    throw e;
                }
            }
        }
    }

    /** Asks for less and less. Where resizing is allowed, one that fails leaves the queue as it was. */
    private void resize(int wanted) {
        for (int entries = wanted; entries > capacity; entries /= 2) {
            int status = device.ibv().resizeCq(handle, entries);
            if (status == 0) {
                setCapacity(handle, entries);
                return;
            }
            if (!NativeFailure.ofStatus("ibv_resize_cq", status).isTooMuch()) {
                return;
            }
        }
    }

    private void setCapacity(long cq, int requested) {
        capacity = Math.min(requested, device.verbs().readInt(cq + Layout.Cq.CQE));
        sendLimit = capacity - capacity / 2 - 1;
    }

    /** Grows, in few large steps, towards room for this many sends and this many further receives. */
    void growFor(long wantedSends, int moreReceives) {
        long needed = 2 * Math.max(wantedSends + 1, receives + moreReceives);
        if (needed > capacity && capacity < ceiling) {
            int wanted = Math.min(ceiling, roomFor(Math.max(needed, (long) GROWTH * capacity)));
            resize(wanted);
            if (capacity < wanted) {
                ceiling = capacity;
            }
        }
    }

    long handle() {
        return handle;
    }

    public int capacity() {
        return capacity;
    }

    int receiveRoom() {
        return capacity / 2 - receives;
    }

    void reserveReceives(int count) {
        receives += count;
    }

    int sendRoom() {
        return sendLimit - sends;
    }

    /** Whether sends hold half of their entries or more. */
    boolean isLow() {
        return 2 * sends >= sendLimit;
    }

    /** Whether a read or write may start. They leave a quarter of the entries to messages. */
    boolean hasRoomForTransfer() {
        return 4 * sendRoom() > sendLimit;
    }

    void sendPosted() {
        sends++;
    }

    void sendRetired() {
        sends--;
    }

    /** Fetches a batch, unless some of the last is left. Returns whether there is a completion. */
    public boolean fetch() throws NativeFailure {
        if (hasNext()) {
            return true;
        }
        int count = path.pollCq(handle, BATCH, batchAddress);
        if (count < 0) {
            throw NativeFailure.ofStatus(device.call("ibv_poll_cq", "num_entries=" + BATCH), count);
        }
        current = -Wc.SIZE;
        end = (count - 1) * Wc.SIZE;
        return count > 0;
    }

    public boolean hasNext() {
        return current < end;
    }

    /** Steps to the next completion of the batch, which the methods below then read. */
    public void next() {
        current += Wc.SIZE;
    }

    public long id() {
        return batch.getLong(current + Wc.WR_ID);
    }

    public int status() {
        return batch.getInt(current + Wc.STATUS);
    }

    public int queuePair() {
        return batch.getInt(current + Wc.QP_NUM);
    }

    public int vendorError() {
        return batch.getInt(current + Wc.VENDOR_ERR);
    }

    public int length() {
        return batch.getInt(current + Wc.BYTE_LEN);
    }

    public int immediate() {
        return Poster.bigEndian(batch.getInt(current + Wc.IMM_DATA));
    }

    /** Makes the next completion raise an event on the channel. */
    public void arm() throws NativeFailure {
        device.check(path.reqNotifyCq(handle), "ibv_req_notify_cq", "solicited_only=0");
    }
}
