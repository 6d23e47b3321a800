package org.braidmpi.btl.ofi;

import java.util.ArrayDeque;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.ofi.fabric.Fi;
import org.braidmpi.btl.ofi.fabric.Method;
import org.braidmpi.btl.ofi.fabric.Nic;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.Slab;
import org.jspecify.annotations.Nullable;

/** Reads the completion queue. The rank and its {@link Watcher} both do, but only the rank acts on what is read. */
final class Completions {
    private static final int BATCH = 16;

    private final Nic nic;
    private final Slots slots;
    private final Region entries;
    private final long address;

    // The rest is guarded by the monitor of the Nic.
    private final ArrayDeque<Slot> read = new ArrayDeque<>();
    private int queueError;
    private int looks;

    Completions(Nic nic, Slots slots) throws NativeFailure {
        this.nic = nic;
        this.slots = slots;
        entries = Slab.allocate(BATCH * Fi.ENTRY_BYTES);
        address = nic.addressOf(entries.bytes());
    }

    /** For the rank: the next slot that has completed, if any. */
    @Nullable
    Slot next(boolean mayRead) throws NativeFailure {
        synchronized (nic) {
            looks++;
            if (read.isEmpty() && mayRead) {
                gather();
            }
            if (queueError != 0) {
                throw nic.failure(Method.CQ_READ, queueError);
            }
            return read.poll();
        }
    }

    /** Grows while the rank polls. It may be read with no lock, and is then a little old. */
    int looks() {
        return looks;
    }

    boolean hasNews() {
        synchronized (nic) {
            return !read.isEmpty() || queueError != 0;
        }
    }

    /** Moves the library's work on, and keeps what has completed. Returns whether anything has. */
    boolean gather() {
        synchronized (nic) {
            int count = queueError == 0 ? nic.readCompletions(address, BATCH) : 0;
            for (int at = 0; at < count * Fi.ENTRY_BYTES; at += Fi.ENTRY_BYTES) {
                keep(at, 0, 0);
            }
            if (count == -Fi.EAVAIL) {
                entries.bytes().put(0, new byte[Fi.AMPLE_BYTES]);
                count = nic.readError(address);
                if (count > 0) {
                    int error = Math.abs(entries.getInt(Fi.ERROR_ERR));
                    keep(0, error == 0 ? NativeFailure.EIO : error, entries.getInt(Fi.ERROR_PROV_ERRNO));
                }
            }
            if (count < 0 && count != -NativeFailure.EAGAIN && count != -NativeFailure.EINTR) {
                queueError = count;
            }
            return count > 0;
        }
    }

    private void keep(int entry, int error, int providerError) {
        Slot slot = slots.of(entries.getLong(entry));
        if (slot != null) {
            slot.completed = true;
            slot.error = error;
            slot.providerError = providerError;
            slot.length = slot.receives ? (int) entries.getLong(entry + Fi.ENTRY_LEN) : slot.length;
            read.add(slot);
        }
    }
}
