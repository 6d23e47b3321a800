package org.braidmpi.osc;

import java.util.EnumMap;
import java.util.Map;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.datatype.shm.Segment;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.osc.remote.ExposedMemory;

/** What a window holds at this rank until it is freed. */
final class WindowResources {
    final ExposedMemory area;

    private final Windows windows;
    private final Map<SegmentPool.Use, Segment> segments = new EnumMap<>(SegmentPool.Use.class);

    private boolean areaClosed;

    WindowResources(Windows windows) {
        this.windows = windows;
        area = windows.remote.open();
    }

    Segment takeSegment(SegmentPool.Use use, int bytes) throws Unavailable {
        Segment segment = windows.segments.take(use, bytes, bytes);
        segments.put(use, segment);
        return segment;
    }

    /** From now on no request of a peer reaches the program's memory. */
    void closeArea() {
        if (!areaClosed) {
            areaClosed = true;
            windows.remote.close(area);
        }
    }

    void awaitAccesses() {
        area.stretches().forEach(windows.progress::await);
    }

    void release() {
        closeArea();
        segments.forEach((use, segment) -> windows.segments.give(segment, use));
        segments.clear();
    }
}
