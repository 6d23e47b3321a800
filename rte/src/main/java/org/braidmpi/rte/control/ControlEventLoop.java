package org.braidmpi.rte.control;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.Threads;
import org.jspecify.annotations.Nullable;

/** The control plane's thread and selector. But for {@link #post} and {@link #stop}, only that thread calls it. */
final class ControlEventLoop implements Runnable {
    private static final long TICK_MILLIS = 20;
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The attachment of a key. */
    interface Party {
        void onReady();
    }

    /** Something with a deadline. */
    interface Timed {
        void onTick(long now);
    }

    /** What must be wound up before the sockets close. */
    interface Closing {
        /** Polled until it returns true or the time is over. */
        boolean sayGoodbye();
    }

    private final Selector selector;
    private final Thread thread;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Set<Timed> timed = new LinkedHashSet<>();
    private final PriorityQueue<Alarm> alarms = new PriorityQueue<>();
    private volatile @Nullable Closing closing;

    private record Alarm(long due, Runnable task) implements Comparable<Alarm> {
        @Override
        public int compareTo(Alarm other) {
            return Long.signum(due - other.due);
        }
    }

    ControlEventLoop(int rank) throws IOException {
        selector = Selector.open();
        thread = new Thread(null, this, "braid-net-" + rank, 0, false);
        thread.setDaemon(true);
        thread.start();
    }

    void post(Runnable task) {
        tasks.add(task);
        selector.wakeup();
    }

    SelectionKey register(SelectableChannel channel, int interest, Party party) throws ClosedChannelException {
        return channel.register(selector, interest, party);
    }

    /** The socket is no longer watched, nor closed at the end. */
    void release(SocketChannel socket) {
        SelectionKey key = socket.keyFor(selector);
        if (key != null) {
            key.cancel();
        }
    }

    void later(long millis, Runnable task) {
        alarms.add(new Alarm(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis), task));
    }

    void startTicking(Timed party) {
        timed.add(party);
    }

    void stopTicking(Timed party) {
        timed.remove(party);
    }

    void stop(Closing last) {
        closing = last;
        selector.wakeup();
        if (Thread.currentThread() == thread) {
            return;
        }
        Threads.join(thread, 5 * LINGER_NANOS);
    }

    @Override
    public void run() {
        try {
            Closing last = closing;
            for (; last == null; last = closing) {
                Alarm next = alarms.peek();
                long untilAlarm = next == null ? 0 : Math.max(0, (next.due - System.nanoTime()) / 1_000_000) + 1;
                turn(timed.isEmpty() ? untilAlarm : TICK_MILLIS);
            }
            runTasks();
            long deadline = System.nanoTime() + LINGER_NANOS;
            while (!last.sayGoodbye() && deadline - System.nanoTime() > 0) {
                turn(TICK_MILLIS);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("the control plane's selector failed", e);
        } finally {
            for (SelectionKey key : selector.keys()) {
                if (key.isValid()) {
                    Sockets.discard(key.channel());
                }
            }
            Sockets.discard(selector);
        }
    }

    private void turn(long timeoutMillis) throws IOException {
        // A program that interrupts every thread must not make this one spin.
        Thread.interrupted();
        selector.select(timeoutMillis);
        // Sockets come before deadlines, so that a pause of this process does not look like silence of its peers.
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.isValid()) {
                ((Party) key.attachment()).onReady();
            }
        }
        selector.selectedKeys().clear();
        runTasks();
        while (!alarms.isEmpty() && alarms.element().due - System.nanoTime() <= 0) {
            alarms.remove().task.run();
        }
        if (!timed.isEmpty()) {
            long now = System.nanoTime();
            for (Timed party : new ArrayList<>(timed)) {
                if (timed.contains(party)) {
                    party.onTick(now);
                }
            }
        }
    }

    private void runTasks() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
        }
    }
}
