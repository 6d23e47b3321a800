package org.braidmpi.runtime.comm;

import java.util.ArrayDeque;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeStamp;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * The sends of buffered mode. The attached buffer is only a budget: the copies live in the rank's own memory, so a send
 * fits whenever the sum fits, however the earlier ones finished.
 */
public final class BufferedSends implements Condition {
    /** What MPI lets each message cost beside its bytes. */
    public static final int OVERHEAD = 128;

    /** What may be in flight while nothing is attached. Open MPI lets short sends through, and programs rely on it. */
    private static final long UNATTACHED_BYTES = 32 << 10;

    private final Pml pml;
    private final Progress progress;
    private final ArrayDeque<Copy> idle = new ArrayDeque<>();
    private @Nullable Object attached;
    private long capacity = UNATTACHED_BYTES;
    private long inUse;
    private int inFlight;

    BufferedSends(Pml pml, Progress progress) {
        this.progress = progress;
        this.pml = pml;
    }

    public void attach(Object buffer, long bytes) {
        if (attached != null) {
            throw new MpiError(
                    ErrorClass.BUFFER, "a buffer of " + capacity + " bytes is already attached; detach it first");
        }
        replace(buffer, bytes);
    }

    /** As {@link #attach}, whether or not one is attached. What is in flight counts against the new one. */
    public void replace(Object buffer, long bytes) {
        attached = buffer;
        capacity = bytes;
    }

    /** Waits until every buffered message has left, and returns what was attached, if anything. */
    public @Nullable Object detach() {
        progress.await(this);
        Object buffer = attached;
        attached = null;
        capacity = UNATTACHED_BYTES;
        return buffer;
    }

    /** Whether nothing is in flight. */
    @Override
    public boolean isDone() {
        return inFlight == 0;
    }

    /** The sends that cannot end are given up, since the program no longer has their requests. */
    @Override
    public void abort(MpiError cause) {
        pml.unansweredSends().forEach(progress.failures()::check);
    }

    @Override
    public void tellNeeds(Needs needs) {
        for (SendRequest send : pml.unansweredSends()) {
            if (send.isAwaitedBy(Copy.class)) {
                send.tellNeeds(needs);
            }
        }
    }

    void send(@Nullable Object buffer, long offset, long count, Type type, int peer, long context, long key) {
        long bytes = count * type.size();
        if (bytes > capacity - inUse) {
            requireRoom(bytes);
        }
        Copy copy = idle.isEmpty() ? new Copy() : idle.pop();
        SendRequest request = pml.newSend();
        request.data().bind(buffer, offset, count, type);
        request.setCopying();
        if (pml.isObserved()) {
            request.setStamp(TypeStamp.of(type, bytes));
        }
        request.start(peer, context, key, false);
        copy.bytes = bytes;
        inUse += bytes;
        inFlight++;
        progress.background().follow(request);
        request.whenDone(copy);
    }

    private void requireRoom(long bytes) {
        // Earlier messages may be only a few steps from done.
        int events = 1;
        while (events > 0 && bytes > capacity - inUse) {
            events = progress.poll();
        }
        if (bytes > capacity - inUse && attached == null) {
            throw new MpiError(
                    ErrorClass.BUFFER, "a buffered send of " + bytes + " bytes needs a buffer, but none is attached");
        } else if (bytes > capacity - inUse) {
            throw new MpiError(
                    ErrorClass.BUFFER,
                    "a buffered send needs " + bytes + " bytes, but the attached buffer has " + capacity + ", of which "
                            + inUse + " hold messages that are not yet received");
        }
    }

    private final class Copy implements Operation.Listener {
        long bytes;

        @Override
        public void onDone(Operation send) {
            send.recycle();
            inUse -= bytes;
            inFlight--;
            idle.push(this);
        }
    }
}
