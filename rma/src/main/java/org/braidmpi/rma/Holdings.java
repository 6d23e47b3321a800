package org.braidmpi.rma;

import java.util.EnumMap;
import java.util.Map;
import org.braidmpi.bml.remote.Area;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.shm.Segment;
import org.braidmpi.core.shm.SegmentPool;

/** What a window holds at this rank until it is freed. */
final class Holdings {
    final Area area;

    private final Windows windows;
    private final Map<SegmentPool.Use, Segment> segments = new EnumMap<>(SegmentPool.Use.class);

    Holdings(Windows windows) {
        this.windows = windows;
        area = windows.remote.open();
    }

    Segment takeSegment(SegmentPool.Use use, int bytes) throws Unavailable {
        Segment segment = windows.segments.take(use, bytes, bytes);
        segments.put(use, segment);
        return segment;
    }

    void release() {
        windows.remote.close(area);
        segments.forEach((use, segment) -> windows.segments.give(segment, use));
        segments.clear();
    }
}
