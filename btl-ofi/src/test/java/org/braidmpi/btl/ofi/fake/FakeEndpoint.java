package org.braidmpi.btl.ofi.fake;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.btl.ofi.fabric.Fi;
import org.braidmpi.btl.ofi.fabric.Method;

/** An endpoint that refuses work now and then, reads its buffers late, and keeps no order. */
final class FakeEndpoint extends Fid {
    static final int QUEUE_DEPTH = 96;
    static final int LONGEST = 256 << 10;

    private static final int ECANCELED = 125;
    private static final byte[] SCRIBBLE =
            "the provider owns all of these bytes until the work is complete.".getBytes(StandardCharsets.US_ASCII);

    final List<byte[]> arrived = new ArrayList<>();

    private final FakeFabric fabric;
    private final List<Work> outgoing = new ArrayList<>();
    private final ArrayDeque<Work> receives = new ArrayDeque<>();
    private final Set<Long> contexts = new HashSet<>();
    private FakeQueue queue;
    private Vector vector;

    private record Work(
            Method method,
            long local,
            int length,
            long descriptor,
            long peer,
            long context,
            long remote,
            long key,
            byte[] copy) {}

    FakeEndpoint(FakeFabric fabric, Fid domain) {
        super(
                "endpoint",
                domain,
                Method.GETNAME,
                Method.RECV,
                Method.SEND,
                Method.INJECT,
                Method.READMSG,
                Method.WRITEMSG);
        this.fabric = fabric;
        if (!fabric.hasRmaTable) {
            NativeMemory.putLong(address + Method.READMSG.table, 0);
        }
    }

    @Override
    int enable() {
        vector = (Vector) bound.get(0);
        queue = (FakeQueue) bound.get(1);
        queue.endpoint = this;
        return super.enable();
    }

    int invoke(Method method, long b, long c, long d, long e, long f) {
        fabric.require(enabled, method + " before the endpoint was enabled");
        if (method == Method.GETNAME) {
            NativeMemory.putLong(b, address);
            NativeMemory.putLong(c, 32);
            return 0;
        }
        fabric.require(method != Method.RECV || receives.size() < QUEUE_DEPTH, "too many receives");
        if (method != Method.RECV && (outgoing.size() == QUEUE_DEPTH || fabric.random.nextInt(50) == 0)) {
            return -NativeFailure.EAGAIN;
        }
        Work work = switch (method) {
            case INJECT -> new Work(method, b, (int) c, 0, d, 0, 0, 0, NativeMemory.getBytes(b, (int) c));
            case RECV, SEND -> new Work(method, b, (int) c, d, e, f, 0, 0, null);
            default -> transfer(method, b, c);
        };
        check(work);
        if ((method == Method.READMSG || method == Method.WRITEMSG) && fabric.cutsAtNextTransfer) {
            fabric.cutsAtNextTransfer = false;
            fabric.cut = true;
        }
        return (method == Method.RECV ? receives : outgoing).add(work) ? 0 : -1;
    }

    private Work transfer(Method method, long message, long flags) {
        fabric.require(method == Method.READMSG || (flags & Fi.DELIVERY_COMPLETE) != 0, "a write may complete early");
        long local = NativeMemory.getLong(message);
        long remote = NativeMemory.getLong(message + Fi.MSG_RMA_IOV);
        fabric.require(NativeMemory.getLong(local + 8) == NativeMemory.getLong(remote + 8), "unequal lengths");
        return new Work(
                method,
                NativeMemory.getLong(local),
                (int) NativeMemory.getLong(local + 8),
                NativeMemory.getLong(NativeMemory.getLong(message + Fi.MSG_DESC)),
                NativeMemory.getLong(message + Fi.MSG_ADDR),
                NativeMemory.getLong(message + Fi.MSG_CONTEXT),
                NativeMemory.getLong(remote),
                NativeMemory.getLong(remote + 16),
                null);
    }

    private void check(Work work) {
        if (work.method == Method.INJECT) {
            fabric.require(work.length <= fabric.profile.injectBytes, "an inject is too long");
            return;
        }
        fabric.require(work.length <= LONGEST, "a message is too long");
        fabric.require(contexts.add(work.context), "a context is in use twice");
        NativeMemory.putBytes(work.context, SCRIBBLE);
        long right = Map.of(
                        Method.SEND, Fi.SEND, Method.RECV, Fi.RECV, Method.READMSG, Fi.READ, Method.WRITEMSG, Fi.WRITE)
                .get(work.method);
        fabric.require(
                (work.descriptor == 0 && !fabric.profile.needs(Fi.MR_LOCAL))
                        || (fabric.objects.get(work.descriptor) instanceof FakeRegion region
                                && region.parent == parent
                                && region.allows(work.local, work.length, right)),
                work.method + " with a wrong descriptor");
    }

    void release(long context) {
        fabric.require(
                Arrays.equals(SCRIBBLE, NativeMemory.getBytes(context, SCRIBBLE.length)), "a context was touched");
        contexts.remove(context);
    }

    boolean uses(FakeRegion region) {
        return Stream.concat(outgoing.stream(), receives.stream()).anyMatch(work -> work.descriptor == region.address);
    }

    void progress() {
        for (int moves = fabric.random.nextInt(16); moves > 0 && !outgoing.isEmpty() && !fabric.cut; moves--) {
            transmit(outgoing.remove(fabric.random.nextInt(Math.min(4, outgoing.size()))));
        }
        while (!arrived.isEmpty() && !receives.isEmpty()) {
            byte[] message = arrived.remove(fabric.random.nextInt(Math.min(2, arrived.size())));
            Work receive = receives.remove();
            int length = Math.min(message.length, receive.length);
            NativeMemory.putBytes(receive.local, Arrays.copyOf(message, length));
            queue.add(receive.context, length, length < message.length ? Fi.ETRUNC : 0);
        }
    }

    /** A message to an endpoint that has closed vanishes. */
    private void transmit(Work work) {
        FakeEndpoint peer = (FakeEndpoint) fabric.objects.get(vector.names.get((int) work.peer));
        boolean isMessage = work.method == Method.SEND || work.method == Method.INJECT;
        if (isMessage && peer != null) {
            peer.arrived.add(work.copy != null ? work.copy : NativeMemory.getBytes(work.local, work.length));
        }
        if (work.method != Method.INJECT) {
            queue.add(work.context, 0, isMessage || (peer != null && access(work, peer)) ? 0 : ECANCELED);
        }
    }

    private boolean access(Work work, FakeEndpoint peer) {
        boolean reading = work.method == Method.READMSG;
        FakeRegion region = FakeRegion.find(fabric, peer.parent, work.key);
        if (region == null) {
            return false;
        }
        long remote = work.remote + (fabric.profile.needs(Fi.MR_VIRT_ADDR) ? 0 : region.start);
        if (!fabric.require(
                region.allows(remote, work.length, reading ? Fi.REMOTE_READ : Fi.REMOTE_WRITE),
                "a wrong remote address")) {
            return false;
        }
        NativeMemory.putBytes(
                reading ? work.local : remote, NativeMemory.getBytes(reading ? remote : work.local, work.length));
        return true;
    }

    @Override
    void onClose() {
        outgoing.clear();
        receives.clear();
    }
}
