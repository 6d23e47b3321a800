package org.braidmpi.datatype.shm;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.datatype.memory.Views;
import org.jspecify.annotations.Nullable;

/**
 * Places users' large buffers in segments that neighbours can map, so that a message or a window access is one plain
 * copy. When the collector has taken a buffer and all its views, its segment goes back. Any thread may use it.
 */
public final class SharedHeap {
    /** Below this, two pipelined copies are as quick as a round trip and one. */
    public static final int SMALLEST_BYTES = 128 << 10;

    private final SegmentPool pool;
    private final Set<Lent> lent = ConcurrentHashMap.newKeySet();
    private final ReferenceQueue<ByteBuffer> collected = new ReferenceQueue<>();
    private @Nullable Thread reclaimer;
    private boolean closed;

    /** A segment that is the program's for as long as it can reach the mapping. */
    private final class Lent extends PhantomReference<ByteBuffer> {
        final Segment segment;

        Lent(ByteBuffer mapping, Segment segment) {
            super(mapping, collected);
            this.segment = segment;
        }
    }

    SharedHeap(SegmentPool pool) {
        this.pool = pool;
    }

    /** A zeroed direct buffer in native order that lies in no segment. */
    public static ByteBuffer allocatePrivately(int bytes) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
        return Views.noteAllocated(buffer, buffer, null);
    }

    /** As {@link #allocatePrivately}, but in a segment if it is large and there is room. */
    public ByteBuffer allocate(int bytes) {
        if (bytes < SMALLEST_BYTES || bytes > SegmentPool.LARGEST_BYTES) {
            return allocatePrivately(bytes);
        }
        Segment segment = null;
        try {
            segment = pool.take(SegmentPool.Use.BUFFER, bytes, bytes);
            // A mapping of its own, because every view of a buffer keeps its mapping alive, and only that.
            ByteBuffer mapping = pool.mapAgain(segment);
            Lent loan = new Lent(mapping, segment);
            lent.add(loan);
            startReclaiming();
            return Views.noteAllocated(mapping, mapping.slice(0, bytes).order(ByteOrder.nativeOrder()), loan);
        } catch (Unavailable e) {
            if (segment != null) {
                pool.give(segment, SegmentPool.Use.BUFFER);
            }
            return allocatePrivately(bytes);
        }
    }

    /** Null unless the storage is a {@linkplain Views known view} of a buffer in one of this rank's segments. */
    public Views.@Nullable View locate(Object storage) {
        Views.View view = !lent.isEmpty() && storage instanceof Buffer buffer ? Views.of(buffer) : null;
        return view != null && view.allocation().owner() instanceof Lent loan && lent.contains(loan) ? view : null;
    }

    /** The segment of a view that {@link #locate} returned. */
    public static Segment segmentOf(Views.View view) {
        return ((Lent) Objects.requireNonNull(view.allocation().owner())).segment;
    }

    synchronized void close() {
        closed = true;
        if (reclaimer != null) {
            reclaimer.interrupt();
        }
    }

    private synchronized void startReclaiming() {
        if (reclaimer == null && !closed) {
            Thread thread = new Thread(null, this::keepReclaiming, "braid-buffers", 0, false);
            thread.setDaemon(true);
            thread.start();
            reclaimer = thread;
        }
    }

    private void keepReclaiming() {
        while (!isClosed()) {
            try {
                Lent loan = (Lent) collected.remove();
                lent.remove(loan);
                pool.give(loan.segment, SegmentPool.Use.BUFFER);
            } catch (InterruptedException e) {
                // The rank closes; or the program has interrupted its whole thread group.
            }
        }
    }

    private synchronized boolean isClosed() {
        return closed;
    }
}
