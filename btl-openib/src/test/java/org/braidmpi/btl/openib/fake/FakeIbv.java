package org.braidmpi.btl.openib.fake;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.fake.Handle.Context;
import org.braidmpi.btl.openib.fake.Handle.MemoryRegion;
import org.braidmpi.btl.openib.fake.Handle.Receives;
import org.braidmpi.btl.openib.fake.Handle.Source;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Ibv;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.AsyncEvent;
import org.braidmpi.btl.openib.verbs.Layout.DeviceAttr;
import org.braidmpi.btl.openib.verbs.Layout.PortAttr;
import org.braidmpi.btl.openib.verbs.Layout.QpInitAttr;
import org.braidmpi.btl.openib.verbs.Layout.SrqInitAttr;
import org.braidmpi.datatype.pack.Cursor;

/** The exported verbs of a pretend host, called under the fabric's lock. */
final class FakeIbv implements Ibv {
    /** The library's struct for device i lies at (i + 1) times this. */
    private static final int DEVICE_STRIDE = 256;

    private final Fabric fabric;
    private final FakeHost host;

    FakeIbv(Fabric fabric, FakeHost host) {
        this.fabric = fabric;
        this.host = host;
    }

    private long refuse(int errno) {
        host.errno.set(errno);
        return 0;
    }

    private int destroy(Handle handle) {
        for (Handle other : host.handles.values()) {
            if (other.parents.contains(handle)) {
                fabric.require(host.injections() > 0, "a " + handle.kind + " was destroyed before its " + other.kind);
                host.errno.set(NativeFailure.EBUSY);
                return NativeFailure.EBUSY;
            }
        }
        fabric.require(!(handle instanceof Source source && source.watched), "a descriptor closed under poll");
        // Like the library, this waits until each event that was fetched has been acknowledged.
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
        boolean interrupted = false;
        while (handle.unacknowledgedEvents > 0 && fabric.require(System.nanoTime() < deadline, "no acknowledgement")) {
            try {
                fabric.wait(1);
            } catch (InterruptedException e) {
                // Restored only afterwards: a wait with the flag set keeps the lock that the acknowledgement needs.
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        host.handles.remove(handle.address);
        host.all(Source.class).forEach(source -> source.events.removeIf(event -> event.subject() == handle));
        return 0;
    }

    @Override
    public long getDeviceList(ByteBuffer count) {
        long list = host.add(new Handle("device list"));
        for (int i = 0; i < host.cards.size(); i++) {
            long device = (i + 1L) * DEVICE_STRIDE;
            host.words.put(list + 8L * i, device);
            host.words.put(device + Layout.Device.TRANSPORT_TYPE, (long) host.cards.get(i).transport);
        }
        host.words.put(list + 8L * host.cards.size(), 0L);
        count.putInt(0, host.cards.size());
        return list;
    }

    @Override
    public void freeDeviceList(long list) {
        destroy(host.get(list, Handle.class));
    }

    private Card card(long device) {
        return host.cards.get((int) (device / DEVICE_STRIDE) - 1);
    }

    @Override
    public String getDeviceName(long device) {
        return card(device).name;
    }

    @Override
    public long openDevice(long device) {
        return host.add(new Context(host, card(device)));
    }

    @Override
    public int closeDevice(long context) {
        return destroy(host.get(context, Context.class)) == 0 ? 0 : -1;
    }

    @Override
    public int queryDevice(long context, ByteBuffer attributes) {
        Card card = host.get(context, Context.class).card;
        attributes
                .putLong(DeviceAttr.MAX_MR_SIZE, -1)
                .putInt(DeviceAttr.VENDOR_ID, card.vendor)
                .putInt(DeviceAttr.MAX_QP, 1000)
                .putInt(DeviceAttr.MAX_QP_WR, card.maxQueueDepth)
                .putInt(DeviceAttr.MAX_CQE, card.maxCqe)
                .putInt(DeviceAttr.MAX_QP_RD_ATOM, card.reads)
                .putInt(DeviceAttr.MAX_QP_INIT_RD_ATOM, card.reads)
                .putInt(DeviceAttr.MAX_SRQ, card.maxSrqDepth == 0 ? 0 : 8)
                .putInt(DeviceAttr.MAX_SRQ_WR, card.maxSrqDepth == 0 ? 1024 : card.maxSrqDepth)
                .put(DeviceAttr.PHYS_PORT_CNT, (byte) card.ports);
        return 0;
    }

    @Override
    public int queryPort(long context, int port, ByteBuffer attributes) {
        Card card = host.get(context, Context.class).card;
        fabric.require(port >= 1 && port <= card.ports, "no such port");
        attributes
                .putInt(PortAttr.STATE, card.active ? Codes.PORT_ACTIVE : 1)
                .putInt(PortAttr.ACTIVE_MTU, card.mtu)
                .putInt(PortAttr.GID_TBL_LEN, 128)
                .putInt(PortAttr.MAX_MSG_SZ, (int) card.maxMessage)
                .putShort(PortAttr.PKEY_TBL_LEN, (short) card.pkeys.length)
                .putShort(PortAttr.LID, card.ethernet ? 0 : host.lid(card, port))
                .put(PortAttr.ACTIVE_WIDTH, (byte) 2)
                .put(PortAttr.ACTIVE_SPEED, (byte) card.speed)
                .put(PortAttr.LINK_LAYER, (byte) (card.ethernet ? Codes.LINK_LAYER_ETHERNET : 1))
                .put(PortAttr.FLAGS, (byte) (card.needsGlobalRoute ? Codes.QPF_GRH_REQUIRED : 0));
        return 0;
    }

    @Override
    public int queryGid(long context, int port, int index, ByteBuffer gid) {
        gid.put(0, host.gid(host.get(context, Context.class).card, port, index));
        return 0;
    }

    @Override
    public int queryPkey(long context, int port, int index, ByteBuffer pkey) {
        int value = host.get(context, Context.class).card.pkeys[index];
        pkey.put(0, (byte) (value >> 8)).put(1, (byte) value);
        return 0;
    }

    @Override
    public long allocPd(long context) {
        return host.add(new Handle("PD", host.get(context, Context.class)));
    }

    @Override
    public int deallocPd(long pd) {
        return destroy(host.get(pd, Handle.class));
    }

    @Override
    public long regMr(long pd, long address, long length, int access) {
        Cursor memory = fabric.memory.at(address, length);
        boolean writable = (access & Codes.ACCESS_LOCAL_WRITE) != 0;
        boolean relaxed = (access & Codes.ACCESS_RELAXED_ORDERING) != 0;
        if (memory == null
                || (relaxed && !host.get(pd, Handle.class).context().card.knowsRelaxedOrdering)
                || !fabric.require(!relaxed || (access & Codes.ACCESS_REMOTE_WRITE) == 0, "a notice may overtake a put")
                || !fabric.require(writable || (access & Codes.ACCESS_REMOTE_WRITE) == 0, "remote write alone")) {
            return refuse(NativeFailure.EINVAL);
        }
        if (length > host.lockedMemoryLimit - host.lockedBytes()) {
            return refuse(NativeFailure.ENOMEM);
        }
        MemoryRegion region = new MemoryRegion(host.get(pd, Handle.class), address, length, access);
        int key = fabric.nextNumber();
        region.fields.put(Layout.Mr.LKEY, key);
        region.fields.put(Layout.Mr.RKEY, ~key);
        host.regions.put(key, region);
        return host.add(region);
    }

    @Override
    public int deregMr(long mr) {
        MemoryRegion region = host.get(mr, MemoryRegion.class);
        int key = region.fields.get(Layout.Mr.LKEY);
        boolean posted = Stream.concat(
                        host.all(Receives.class), host.all(FakeQp.class).map(qp -> qp.receives))
                .anyMatch(queue -> queue.posted.stream().anyMatch(receive -> receive.key() == key));
        fabric.require(!posted || host.injections() > 0, "memory was deregistered under a posted receive");
        host.regions.remove(key);
        return destroy(region);
    }

    @Override
    public long createCompChannel(long context) {
        return host.add(new Source("channel", host.get(context, Context.class)));
    }

    @Override
    public int destroyCompChannel(long channel) {
        return destroy(host.get(channel, Source.class));
    }

    @Override
    public long createCq(long context, int entries, long cqContext, long channel, int vector) {
        Context owner = host.get(context, Context.class);
        if (entries > Math.min(owner.card.maxCqe, owner.card.grantedCqe)) {
            return refuse(NativeFailure.EINVAL);
        }
        return addPinning(new FakeCq(fabric, owner, host.get(channel, Source.class), entries), entries + 1, 64);
    }

    /** A ring has a power of two of entries. */
    private long addPinning(Handle queue, int entries, int entryBytes) {
        queue.pinnedBytes = queue.context().card.pinsQueues ? Long.highestOneBit(2L * entries - 1) * entryBytes : 0;
        return queue.pinnedBytes > host.lockedMemoryLimit - host.lockedBytes()
                ? refuse(NativeFailure.ENOMEM)
                : host.add(queue);
    }

    @Override
    public int resizeCq(long cq, int entries) {
        FakeCq queue = host.get(cq, FakeCq.class);
        Card card = queue.context().card;
        if (entries > Math.min(card.maxCqe, card.grantedCqe) || entries < queue.completions.size()) {
            fabric.require(card.vendor != Device.BROADCOM, "a failed resize has freed the live CQ");
            return NativeFailure.EINVAL;
        }
        queue.setCapacity(entries);
        return 0;
    }

    @Override
    public int destroyCq(long cq) {
        FakeCq queue = host.get(cq, FakeCq.class);
        queue.setArmed(false);
        return destroy(queue);
    }

    @Override
    public long createSrq(long pd, ByteBuffer attributes) {
        Handle domain = host.get(pd, Handle.class);
        int depth = attributes.getInt(SrqInitAttr.MAX_WR);
        if (!fabric.require(depth <= domain.context().card.maxSrqDepth, "an SRQ beyond the device's limit")) {
            return refuse(NativeFailure.EINVAL);
        }
        return host.add(new Receives(domain, depth));
    }

    @Override
    public int destroySrq(long srq) {
        return destroy(host.get(srq, Receives.class));
    }

    @Override
    public long createQp(long pd, ByteBuffer attributes) {
        Handle domain = host.get(pd, Handle.class);
        Card card = domain.context().card;
        long srq = attributes.getLong(QpInitAttr.SRQ);
        int receives = attributes.getInt(QpInitAttr.MAX_RECV_WR);
        int deepest = Math.max(receives, attributes.getInt(QpInitAttr.MAX_SEND_WR));
        long cq = attributes.getLong(QpInitAttr.SEND_CQ);
        if (attributes.getInt(QpInitAttr.MAX_INLINE_DATA) > card.maxInline
                || !fabric.require(attributes.getInt(QpInitAttr.QP_TYPE) == Codes.QPT_RC, "not a reliable connection")
                || !fabric.require(cq == attributes.getLong(QpInitAttr.RECV_CQ), "two CQs are not modelled")
                || !fabric.require(srq != 0 || receives > 0, "a QP with no receive queue")
                || !fabric.require(deepest <= card.maxQueueDepth, "a QP beyond the device's limit")) {
            return refuse(NativeFailure.EINVAL);
        }
        Receives shared = srq == 0 ? null : host.get(srq, Receives.class);
        FakeQp qp = new FakeQp(fabric, domain, host.get(cq, FakeCq.class), shared, attributes);
        long address = addPinning(qp, attributes.getInt(QpInitAttr.MAX_SEND_WR), 512);
        if (address != 0) {
            fabric.queuePairs.put(qp.number, qp);
        }
        return address;
    }

    @Override
    public int modifyQp(long qp, ByteBuffer attributes, int mask) {
        int status = host.get(qp, FakeQp.class).modify(attributes, mask);
        fabric.onWork();
        return status;
    }

    @Override
    public int destroyQp(long qp) {
        FakeQp destroyed = host.get(qp, FakeQp.class);
        fabric.require(destroyed.unpolledSends() == 0 || host.injections() > 0, "a QP was destroyed undrained");
        fabric.queuePairs.remove(destroyed.number);
        return destroy(destroyed);
    }

    private Handle.Event fetch(long source) {
        Handle.Event event = host.get(source, Source.class).events.poll();
        if (event == null) {
            host.errno.set(NativeFailure.EAGAIN);
        } else if (event.subject() != null) {
            event.subject().unacknowledgedEvents++;
        }
        return event;
    }

    @Override
    public int getCqEvent(long channel, ByteBuffer cq, ByteBuffer cqContext) {
        Handle.Event event = fetch(channel);
        cq.putLong(0, event == null ? 0 : event.subject().address);
        return event == null ? -1 : 0;
    }

    @Override
    public void ackCqEvents(long cq, int count) {
        host.get(cq, FakeCq.class).unacknowledgedEvents -= count;
    }

    @Override
    public int getAsyncEvent(long context, ByteBuffer into) {
        Handle.Event event = fetch(context);
        if (event == null) {
            return -1;
        }
        into.putInt(AsyncEvent.EVENT_TYPE, event.type());
        if (event.subject() == null) {
            // A port is an int in a union, so the rest of the element is left as it was.
            into.putLong(AsyncEvent.ELEMENT, -1).putInt(AsyncEvent.ELEMENT, event.port());
        } else {
            into.putLong(AsyncEvent.ELEMENT, event.subject().address);
        }
        return 0;
    }

    @Override
    public void ackAsyncEvent(ByteBuffer event) {
        Handle subject = host.handles.get(event.getLong(AsyncEvent.ELEMENT));
        if (subject != null) {
            subject.unacknowledgedEvents--;
        }
    }
}
