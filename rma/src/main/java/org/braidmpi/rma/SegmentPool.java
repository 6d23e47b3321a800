package org.braidmpi.rma;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.shm.SharedSegments;

/**
 * The shared segments behind windows. A segment cannot be unmapped, so those of freed windows serve the next ones, and
 * a neighbour's segment is mapped once for as long as the collector leaves the mapping.
 */
final class SegmentPool {
    private static final int GRAIN = 4 << 10;
    static final int LARGEST_BYTES = Integer.MAX_VALUE - GRAIN + 1;

    private static final int MOST_IDLE = 64;
    private static final int ZERO_BYTES = 16 << 10;

    private final SharedSegments segments;
    private final long mostIdleBytes;
    private final List<SharedSegments.Segment> idle = new ArrayList<>();
    private final Map<String, Mapping> mapped = new HashMap<>();
    private final ReferenceQueue<Region> collected = new ReferenceQueue<>();
    private final byte[] zeros = new byte[ZERO_BYTES];
    private long idleBytes;

    private static final class Mapping extends WeakReference<Region> {
        final String name;

        Mapping(String name, Region region, ReferenceQueue<Region> queue) {
            super(region, queue);
            this.name = name;
        }
    }

    SegmentPool(SharedSegments segments, long mostIdleBytes) {
        this.segments = segments;
        this.mostIdleBytes = mostIdleBytes;
    }

    /** A segment whose first {@code bytes} are zero. */
    SharedSegments.Segment take(int bytes) throws Unavailable {
        int size = (bytes + GRAIN - 1) & -GRAIN;
        for (int i = idle.size() - 1; i >= 0; i--) {
            Region region = idle.get(i).region();
            if (region.size() >= size && region.size() / 2 <= size) {
                for (long at = 0; at < bytes; at += ZERO_BYTES) {
                    region.bytes().put((int) at, zeros, 0, (int) Math.min(ZERO_BYTES, bytes - at));
                }
                idleBytes -= region.size();
                return idle.remove(i);
            }
        }
        if (segments.usableBytes() < size) {
            reclaim();
        }
        return segments.create(size);
    }

    /** An unlinked segment holds its space until its mappings are collected, which nothing else may bring about. */
    private void reclaim() {
        while (!idle.isEmpty()) {
            dropOldest();
        }
        System.gc();
    }

    /** No member may touch it any more. */
    void give(SharedSegments.Segment segment) {
        if (segment.region().size() > mostIdleBytes) {
            segments.unlink(segment.name());
            return;
        }
        idle.add(segment);
        idleBytes += segment.region().size();
        while (idleBytes > mostIdleBytes || idle.size() > MOST_IDLE) {
            dropOldest();
        }
    }

    private void dropOldest() {
        SharedSegments.Segment oldest = idle.remove(0);
        idleBytes -= oldest.region().size();
        segments.unlink(oldest.name());
    }

    Region attach(String name) throws Unavailable {
        for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
            mapped.remove(((Mapping) gone).name, gone);
        }
        Mapping known = mapped.get(name);
        Region region = known == null ? null : known.get();
        if (region == null) {
            region = segments.attach(name);
            mapped.put(name, new Mapping(name, region, collected));
        }
        return region;
    }
}
