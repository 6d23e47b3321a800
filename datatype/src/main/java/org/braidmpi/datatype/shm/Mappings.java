package org.braidmpi.datatype.shm;

import java.io.IOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.host.ThisHost;

/**
 * Counts the segments that this process has mapped. Linux allows a process about 65,000 mappings, and the JVM crashes
 * if it finds none left for itself. Only the collector can undo one. Any thread may use it.
 */
final class Mappings {
    /** Below this, the system's limit is not worth looking up. */
    private static final int SURELY_ALLOWED = 1000;

    private static final int USUAL_SYSTEM_LIMIT = 65_530;
    private static final long LEAST_COLLECTION_GAP_NANOS = 1_000_000_000;
    private static final long COLLECTOR_WAIT_MILLIS = 20;
    private static final ReferenceQueue<ByteBuffer> COLLECTED = new ReferenceQueue<>();
    private static final Set<Reference<ByteBuffer>> LIVE = ConcurrentHashMap.newKeySet();

    private int limit;
    private long nextCollection = System.nanoTime();

    /** A limit of 0 stands for half of the system's. */
    Mappings(int limit) {
        this.limit = limit;
    }

    ByteBuffer map(SegmentFile file) throws IOException {
        ByteBuffer mapping = file.map();
        LIVE.add(new PhantomReference<>(mapping, COLLECTED));
        return mapping;
    }

    synchronized boolean hasRoom() {
        for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
            LIVE.remove(gone);
        }
        if (limit == 0 && LIVE.size() >= SURELY_ALLOWED) {
            String system = ThisHost.read("/proc/sys/vm/max_map_count").strip();
            limit = (system.isEmpty() ? USUAL_SYSTEM_LIMIT : Integer.parseInt(system)) / 2;
        }
        return limit == 0 || LIVE.size() < limit;
    }

    /**
     * Has the collector undo the mappings that nothing uses. Unless it is {@code urgent}, a collection that helped too
     * little is not repeated for a while, so that a program whose mappings are all in use goes on at a useful speed.
     */
    synchronized boolean makeRoom(boolean urgent) {
        long start = System.nanoTime();
        if (!urgent && start - nextCollection < 0) {
            return false;
        }
        System.gc();
        try {
            for (Reference<?> gone; (gone = COLLECTED.remove(COLLECTOR_WAIT_MILLIS)) != null; ) {
                LIVE.remove(gone);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        long end = System.nanoTime();
        nextCollection = LIVE.size() < limit / 2 ? end : end + Math.max(LEAST_COLLECTION_GAP_NANOS, 10 * (end - start));
        return hasRoom();
    }
}
