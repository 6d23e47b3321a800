package org.braidmpi.btl.openib.fake;

import java.util.ArrayDeque;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.EventType;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.Wc;

/** A completion queue that holds exactly as many entries as were asked for. */
final class FakeCq extends Handle {
    /** Polling a send's completion frees the slots of its queue up to {@code sequence}. */
    record Completion(long id, int status, FakeQp qp, int length, int immediate, long sequence) {}

    final ArrayDeque<Completion> completions = new ArrayDeque<>();
    private final Fabric fabric;
    private final Source channel;
    private boolean armed;

    FakeCq(Fabric fabric, Context context, Source channel, int capacity) {
        super("CQ", context, channel);
        this.fabric = fabric;
        this.channel = channel;
        setCapacity(capacity);
    }

    void setCapacity(int capacity) {
        fields.put(Layout.Cq.CQE, capacity);
    }

    int capacity() {
        return fields.get(Layout.Cq.CQE);
    }

    void setArmed(boolean arming) {
        fabric.countArmed((arming ? 1 : 0) - (armed ? 1 : 0));
        armed = arming;
    }

    void add(Completion completion) {
        if (!fabric.require(completions.size() < capacity(), "the CQ overflowed")) {
            context().raise(new Event(EventType.CQ_ERR.ordinal(), this, 0));
            return;
        }
        if (completion.status != Codes.WC_SUCCESS && completion.status != Codes.WC_WR_FLUSH_ERR) {
            fabric.noteError("completion status " + completion.status);
        }
        completions.add(completion);
        if (armed) {
            setArmed(false);
            channel.raise(new Event(0, this, 0));
        }
    }

    int poll(int most, long into) {
        int count = 0;
        for (; count < most && !completions.isEmpty(); count++) {
            Completion next = completions.remove();
            boolean failed = next.status != Codes.WC_SUCCESS;
            // A failed completion defines only its id, status, queue pair and vendor error.
            fabric.memory
                    .struct(into + (long) count * Wc.SIZE, Wc.SIZE)
                    .putLong(Wc.WR_ID, next.id)
                    .putInt(Wc.STATUS, next.status)
                    .putInt(Wc.VENDOR_ERR, failed ? 0x88 : 0)
                    .putInt(Wc.QP_NUM, next.qp.number)
                    .putInt(Wc.BYTE_LEN, failed ? 0x7ead : next.length)
                    .putInt(Wc.IMM_DATA, failed ? 0x7ead : next.immediate);
            next.qp.freeSlotsUpTo(next.sequence);
        }
        return count;
    }
}
