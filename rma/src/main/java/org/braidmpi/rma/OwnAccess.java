package org.braidmpi.rma;

import org.braidmpi.bml.remote.Access;
import org.braidmpi.bml.remote.Area;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.reduce.Reduction;

/** A rank's access to its own part, where that is an array, a typed buffer or attached memory. */
final class OwnAccess extends NearAccess {
    private final Area area;
    private final int rank;

    OwnAccess(Windows windows, Area area, int rank) {
        super(windows, null);
        this.area = area;
        this.rank = rank;
    }

    @Override
    void checkOrder(Reduction reduction, long address, Type layout, long bytes) {
        Area.Stretch stretch = area.find(Access.lowest(address, layout, bytes), Access.highest(address, layout, bytes));
        if (stretch != null && stretch.isAmbiguousFor(reduction)) {
            throw Area.ambiguousOrder(rank);
        }
    }

    @Override
    Cursor bind(Cursor cursor, long address, Type layout, long bytes) {
        long low = Access.lowest(address, layout, bytes);
        long high = Access.highest(address, layout, bytes);
        Area.Stretch stretch = area.find(low, high);
        if (stretch == null) {
            throw Area.notAttached(rank, low, high, area.size());
        }
        return Access.bind(cursor, stretch.storage(), stretch.offsetOf(address), layout, bytes);
    }
}
