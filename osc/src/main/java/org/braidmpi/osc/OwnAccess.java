package org.braidmpi.osc;

import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.osc.remote.ExposedMemory;
import org.braidmpi.osc.remote.MemoryAccess;

/** A rank's access to its own part, where that is an array, a typed buffer or attached memory. */
final class OwnAccess extends NearAccess {
    private final ExposedMemory area;
    private final int rank;

    OwnAccess(Windows windows, ExposedMemory area, int rank) {
        super(windows, null);
        this.area = area;
        this.rank = rank;
    }

    @Override
    void checkOrder(Reduction reduction, long address, Type layout, long bytes) {
        ExposedMemory.Stretch stretch =
                area.find(MemoryAccess.lowest(address, layout, bytes), MemoryAccess.highest(address, layout, bytes));
        if (stretch != null && stretch.isAmbiguousFor(reduction)) {
            throw ExposedMemory.ambiguousOrder(rank);
        }
    }

    @Override
    Cursor bind(Cursor cursor, long address, Type layout, long bytes) {
        long low = MemoryAccess.lowest(address, layout, bytes);
        long high = MemoryAccess.highest(address, layout, bytes);
        ExposedMemory.Stretch stretch = area.find(low, high);
        if (stretch == null) {
            throw ExposedMemory.notAttached(rank, low, high, area.size());
        }
        return MemoryAccess.bind(cursor, stretch.storage(), stretch.offsetOf(address), layout, bytes);
    }
}
