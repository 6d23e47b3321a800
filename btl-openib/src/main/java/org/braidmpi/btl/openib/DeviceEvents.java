package org.braidmpi.btl.openib;

import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.InsufficientCapacityException;
import com.lmax.disruptor.RingBuffer;
import java.util.Objects;
import org.braidmpi.bml.btl.BtlContext;
import org.jspecify.annotations.Nullable;

/** Carries events from the async thread of each rail to the rank, which alone may act on them. */
final class DeviceEvents implements Runnable {
    private static final int CAPACITY = 256;

    private final BtlContext context;
    private final RingBuffer<Event> ring = RingBuffer.createMultiProducer(Event::new, CAPACITY);
    private final EventPoller<Event> poller = ring.newPoller();

    private static final class Event {
        @Nullable
        Rail rail;

        int number;
        long element;
    }

    DeviceEvents(BtlContext context) {
        this.context = context;
        ring.addGatingSequences(poller.getSequence());
    }

    /** From any thread. Returns false while the rank is behind with the earlier ones. */
    boolean offer(Rail rail, int number, long element) {
        long sequence;
        try {
            sequence = ring.tryNext();
        } catch (InsufficientCapacityException e) {
            return false;
        }
        Event event = ring.get(sequence);
        event.rail = rail;
        event.number = number;
        event.element = element;
        ring.publish(sequence);
        context.post(this);
        return true;
    }

    /** On the rank's thread: acts on every event that has come. */
    @Override
    public void run() {
        try {
            poller.poll((event, sequence, last) -> {
                Objects.requireNonNull(event.rail).onEvent(event.number, event.element);
                return true;
            });
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException("no handler throws a checked exception", e);
        }
    }
}
