package org.braidmpi.btl.ofi.fake;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.btl.ofi.fabric.Fi;
import org.braidmpi.btl.ofi.fabric.Method;

/** A completion queue. Nothing moves at an endpoint unless its queue is read. */
final class FakeQueue extends Fid {
    private final FakeFabric fabric;
    private final long size;
    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    FakeEndpoint endpoint;

    private record Entry(long context, int length, int error) {}

    FakeQueue(FakeFabric fabric, Fid domain, long size) {
        super("queue", domain, Method.CQ_READ, Method.CQ_READERR);
        this.fabric = fabric;
        this.size = size;
    }

    void add(long context, int length, int error) {
        fabric.require(entries.size() < size, "the queue overflowed");
        entries.add(new Entry(context, length, error));
    }

    int read(long into, int most) {
        endpoint.progress();
        int count = 0;
        for (; count < most && !entries.isEmpty() && entries.element().error == 0; count++) {
            take(into + (long) count * Fi.ENTRY_BYTES);
        }
        return count > 0 ? count : entries.isEmpty() ? -NativeFailure.EAGAIN : -Fi.EAVAIL;
    }

    int readError(long into) {
        fabric.require(Arrays.equals(new byte[88], NativeMemory.getBytes(into, 88)), "an error entry was not zeroed");
        NativeMemory.putInt(into + Fi.ERROR_ERR, entries.element().error);
        take(into);
        return 1;
    }

    private void take(long into) {
        Entry entry = entries.remove();
        endpoint.release(entry.context);
        NativeMemory.putLong(into, entry.context);
        NativeMemory.putLong(into + Fi.ENTRY_LEN, entry.length);
    }
}
