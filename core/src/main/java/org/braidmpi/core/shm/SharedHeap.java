package org.braidmpi.core.shm;

import java.io.IOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Storage;
import org.braidmpi.core.memory.ViewTable;
import org.jspecify.annotations.Nullable;

/**
 * Places users' large buffers in segments that neighbours can map, so that a message or a window access is one plain
 * copy. When the collector has taken a buffer and all its views, its memory goes back to the system. Neighbours keep
 * their mappings, so the emptied segment serves a later buffer. Any thread may use it.
 */
public final class SharedHeap {
    /** Below this, two pipelined copies are as quick as a round trip and one. */
    public static final int SMALLEST_BYTES = 128 << 10;

    private static final int GRAIN = 64 << 10;

    private final SharedSegments segments;
    private final ViewTable<Place> views = new ViewTable<>();
    private final List<Idle> idle = new ArrayList<>();
    private final Map<Reference<?>, SharedSegments.Segment> lent = new HashMap<>();
    private final ReferenceQueue<ByteBuffer> collected = new ReferenceQueue<>();
    private @Nullable Thread reclaimer;
    private long budget;
    private boolean closed;

    /** Where element 0 of a buffer lies. */
    public record Place(SharedSegments.Segment segment, int offset) {}

    /** {@code cost} is what using it again takes from the budget: nothing where the system would not empty it. */
    private record Idle(SharedSegments.Segment segment, int cost) {
        int size() {
            return segment.region().size();
        }
    }

    SharedHeap(SharedSegments segments) {
        this.segments = segments;
    }

    /** Until this is called, as by a transport that has found neighbours, every buffer is an ordinary one. */
    public synchronized void allow(long bytes) {
        budget = bytes;
    }

    /**
     * A zeroed direct buffer in native order: in a segment if it is large and there is room, or else an ordinary one.
     */
    public synchronized ByteBuffer allocate(int bytes) {
        SharedSegments.Segment segment =
                closed || bytes < SMALLEST_BYTES || bytes > Integer.MAX_VALUE - GRAIN ? null : obtain(bytes);
        if (segment != null) {
            try {
                // A mapping of its own, because every view of a buffer keeps its mapping alive, and only that.
                ByteBuffer mapping = segments.file(segment.name()).map();
                lent.put(new PhantomReference<>(mapping, collected), segment);
                ByteBuffer buffer = mapping.slice(0, bytes).order(ByteOrder.nativeOrder());
                views.put(buffer, new Place(segment, 0));
                startReclaiming();
                return buffer;
            } catch (IOException e) {
                reclaim(segment);
            }
        }
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    /** Notes that {@code view} starts {@code byteOffset} bytes into {@code parent}, and returns it. */
    public <T extends Buffer> T noteView(Buffer parent, T view, long byteOffset) {
        if (view.isDirect() && ((long) view.capacity() << Storage.shift(Storage.kindOf(view))) >= SMALLEST_BYTES) {
            synchronized (this) {
                Place place = views.get(parent);
                if (place != null) {
                    views.put(view, new Place(place.segment(), place.offset() + (int) byteOffset));
                }
            }
        }
        return view;
    }

    /** Null unless the storage came from {@link #allocate} or {@link #noteView} and lies in a segment. */
    public @Nullable Place locate(Object storage) {
        if (!(storage instanceof Buffer buffer)) {
            return null;
        }
        synchronized (this) {
            return views.get(buffer);
        }
    }

    /** Buffers that are in use stay valid. */
    synchronized void close() {
        closed = true;
        if (reclaimer != null) {
            reclaimer.interrupt();
        }
    }

    private SharedSegments.@Nullable Segment obtain(int bytes) {
        int size = (bytes + GRAIN - 1) & -GRAIN;
        Idle best = null;
        for (Idle candidate : idle) {
            int has = candidate.size();
            if (has >= size && has / 2 <= size && candidate.cost() <= budget && (best == null || has < best.size())) {
                best = candidate;
            }
        }
        if (best != null) {
            return refill(best);
        }
        if (size > budget) {
            return null;
        }
        try {
            budget -= size;
            return segments.create(size);
        } catch (Unavailable e) {
            // Somebody else has taken the space; asking again would fill the rest of it each time.
            budget = 0;
            return null;
        }
    }

    private SharedSegments.@Nullable Segment refill(Idle unused) {
        idle.remove(unused);
        try {
            budget -= unused.cost();
            segments.file(unused.segment().name()).reserve(unused.size());
            return unused.segment();
        } catch (IOException e) {
            reclaim(unused.segment());
            budget = 0;
            return null;
        }
    }

    private void startReclaiming() {
        if (reclaimer == null) {
            Thread thread = new Thread(null, this::keepReclaiming, "braid-buffers", 0, false);
            thread.setDaemon(true);
            thread.start();
            reclaimer = thread;
        }
    }

    private void keepReclaiming() {
        try {
            while (true) {
                reclaim(takeBack(collected.remove()));
            }
        } catch (InterruptedException e) {
            // The rank closes, and removes its files.
        }
    }

    private synchronized SharedSegments.Segment takeBack(Reference<?> gone) {
        return Objects.requireNonNull(lent.remove(gone));
    }

    /** Empties it without the lock, which sends need. */
    private void reclaim(SharedSegments.Segment segment) {
        int freed = segment.region().size();
        try {
            segments.file(segment.name()).empty(freed);
        } catch (IOException e) {
            // Windows keeps a mapped file whole.
            freed = 0;
        }
        synchronized (this) {
            budget += freed;
            idle.add(new Idle(segment, freed));
        }
    }
}
