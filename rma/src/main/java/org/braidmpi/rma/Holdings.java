package org.braidmpi.rma;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.bml.remote.Area;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.shm.SharedSegments;

/** What a window holds at this rank until it is freed. */
final class Holdings {
    final Area area;

    private final Windows windows;
    private final List<SharedSegments.Segment> segments = new ArrayList<>();

    Holdings(Windows windows) {
        this.windows = windows;
        area = windows.remote.open();
    }

    SharedSegments.Segment takeSegment(int bytes) throws Unavailable {
        SharedSegments.Segment segment = windows.segments.take(bytes);
        segments.add(segment);
        return segment;
    }

    void release() {
        windows.remote.close(area);
        for (SharedSegments.Segment segment : segments) {
            windows.segments.give(segment);
        }
        segments.clear();
    }
}
