package org.braidmpi.btl.openib;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.Threads;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.queue.Teardown;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.EventType;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.AsyncEvent;
import org.braidmpi.btl.openib.verbs.Verbs;

/**
 * Waits for a device's events, which no selector can. It acknowledges each at once, because destroying a queue blocks
 * until that is done; it takes no lock and destroys nothing. A completion event wakes the rank, and any other goes to
 * {@link DeviceEvents}.
 */
final class AsyncThread implements Runnable {
    private static final long JOIN_NANOS = 5_000_000_000L;

    private final Rail rail;
    private final Device device;
    private final long channel;
    private final DeviceEvents events;
    private final Verbs.Waiter waiter;
    private final Thread thread;
    private final ByteBuffer event = struct(AsyncEvent.SIZE);
    private final ByteBuffer cq = struct(Long.BYTES);
    private final ByteBuffer cqContext = struct(Long.BYTES);
    private volatile boolean stopping;

    private AsyncThread(Rail rail, DeviceEvents events) throws NativeFailure {
        this.rail = rail;
        this.events = events;
        device = rail.resources().device();
        channel = rail.resources().channel();
        Verbs verbs = device.verbs();
        waiter = verbs.waiter(
                verbs.readInt(device.context() + Layout.Context.ASYNC_FD),
                verbs.readInt(channel + Layout.CompChannel.FD));
        rail.resources().teardown().add(Teardown.Stage.CHANNEL, waiter::close);
        thread = new Thread(this, "braid-openib-" + rail.resources().port().name());
        thread.setDaemon(true);
    }

    static AsyncThread start(Rail rail, DeviceEvents events) throws NativeFailure {
        AsyncThread started = new AsyncThread(rail, events);
        started.thread.start();
        return started;
    }

    private static ByteBuffer struct(int size) {
        return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    }

    @Override
    public void run() {
        try {
            while (!stopping) {
                int ready = waiter.await();
                if ((ready & Verbs.Waiter.CQ_EVENT) != 0) {
                    takeCompletionEvent();
                }
                if ((ready & Verbs.Waiter.ASYNC_EVENT) != 0) {
                    takeAsyncEvent();
                }
            }
        } catch (NativeFailure e) {
            rail.context().post(() -> rail.breakDown(e.getMessage()));
        }
    }

    private void takeCompletionEvent() throws NativeFailure {
        if (succeeded(device.ibv().getCqEvent(channel, cq, cqContext), "ibv_get_cq_event")) {
            device.ibv().ackCqEvents(cq.getLong(0), 1);
            rail.context().wakeUp();
        }
    }

    private void takeAsyncEvent() throws NativeFailure {
        if (!succeeded(device.ibv().getAsyncEvent(device.context(), event), "ibv_get_async_event")) {
            return;
        }
        int number = event.getInt(AsyncEvent.EVENT_TYPE);
        EventType type = EventType.of(number);
        long element =
                type != null && type.namesPort() ? event.getInt(AsyncEvent.ELEMENT) : event.getLong(AsyncEvent.ELEMENT);
        device.ibv().ackAsyncEvent(event);
        while (!events.offer(rail, number, element) && !stopping) {
            LockSupport.parkNanos(10_000_000);
        }
    }

    private boolean succeeded(int status, String verb) throws NativeFailure {
        if (status == 0) {
            return true;
        }
        int errno = device.verbs().errno();
        if (errno == NativeFailure.EAGAIN || errno == NativeFailure.EINTR) {
            return false;
        }
        throw new NativeFailure(device.call(verb, ""), errno);
    }

    void stop() throws NativeFailure {
        stopping = true;
        waiter.cancel();
        Threads.join(thread, JOIN_NANOS);
        if (thread.isAlive()) {
            throw new NativeFailure("joining the thread " + thread.getName(), NativeFailure.ETIMEDOUT);
        }
    }
}
