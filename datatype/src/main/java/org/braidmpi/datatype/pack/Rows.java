package org.braidmpi.datatype.pack;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A box of the elements of a nested array, such as a {@code double[][]}, in the order of its rows. It is bound again
 * and again, so that nothing is allocated.
 */
public final class Rows extends Pieces {
    public static final int MOST_DIMENSIONS = 5;

    /** As the end of a box in one dimension: that of the array. */
    public static final long TO_THE_END = Long.MIN_VALUE;

    private static final Object[] NONE = {};

    private final int[] first = new int[MOST_DIMENSIONS];
    private final int[] counts = new int[MOST_DIMENSIONS];

    private Object[] root = NONE;
    private int depth;
    private int cutDimensions;
    private int kind;
    private long rows;

    /** Empty between calls, and kept so that they allocate nothing. */
    private @Nullable Set<Object> ownRows;

    /**
     * Returns false if the box does not lie within the array, or a row is null. In the dimensions for which no bounds
     * are given the box is the whole array, and all rows must have one length.
     *
     * @param rowKind the {@link Storage} kind of the innermost arrays
     */
    public boolean bind(Object[] array, int dimensions, int rowKind, long[] from, long[] to) {
        root = array;
        depth = dimensions;
        kind = rowKind;
        cutDimensions = from.length;
        rows = 1;
        Object level = array;
        for (int d = 0; d < depth; d++) {
            int length = level == null ? 0 : Array.getLength(level);
            long start = d < cutDimensions ? from[d] : 0;
            long end = d < cutDimensions && to[d] != TO_THE_END ? to[d] : length;
            if (start < 0 || end < start || end > Integer.MAX_VALUE) {
                return false;
            }
            first[d] = (int) start;
            counts[d] = (int) (end - start);
            rows *= d < depth - 1 ? counts[d] : 1;
            level = level instanceof Object[] outer && start < length ? outer[first[d]] : null;
        }
        return holds(array, 0);
    }

    private boolean holds(@Nullable Object level, int d) {
        int end = first[d] + counts[d];
        if (level == null || (d < cutDimensions ? Array.getLength(level) < end : Array.getLength(level) != end)) {
            return false;
        }
        for (int i = first[d]; d < depth - 1 && i < end; i++) {
            if (!holds(((Object[]) level)[i], d + 1)) {
                return false;
            }
        }
        return true;
    }

    public void release() {
        root = NONE;
    }

    /** The box's length in a dimension. */
    public int count(int dimension) {
        return counts[dimension];
    }

    public long elements() {
        return rows * counts[depth - 1];
    }

    @Override
    public long length() {
        return elements() << Storage.shift(kind);
    }

    /** The array that holds the rows with this number among all such arrays of the box. */
    private Object[] plane(long number) {
        Object[] level = root;
        long planes = rows / counts[depth - 2];
        for (int d = 0; d < depth - 2; d++) {
            planes /= counts[d];
            level = (Object[]) level[first[d] + (int) (number / planes % counts[d])];
        }
        return level;
    }

    @Override
    public void copy(boolean packing, long start, Region region, int offset, int bytes) {
        if (bytes == 0) {
            return;
        }
        long rowBytes = (long) counts[depth - 1] << Storage.shift(kind);
        long skipped = (long) first[depth - 1] << Storage.shift(kind);
        int rowsInPlane = counts[depth - 2];
        long within = start % rowBytes;
        long row = start / rowBytes;
        for (int done = 0; done < bytes; ) {
            Object[] plane = plane(row / rowsInPlane);
            for (int i = (int) (row % rowsInPlane); i < rowsInPlane && done < bytes; i++, row++) {
                int step = (int) Math.min(bytes - done, rowBytes - within);
                Object array = plane[first[depth - 2] + i];
                if (packing) {
                    Storage.read(kind, array, skipped + within, region, offset + done, step);
                } else {
                    Storage.write(kind, array, skipped + within, region, offset + done, step);
                }
                done += step;
                within = 0;
            }
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean mayShare(Object storage) {
        if (storage instanceof Rows other) {
            return root == other.root ? meets(other) : sharesARowWith(other);
        } else if (storage instanceof Pieces other) {
            return other.mayShare(this);
        }
        Object array = storage instanceof Buffer nio && nio.hasArray() ? nio.array() : storage;
        for (long index = 0; index < rows; index++) {
            if (row(index) == array) {
                return true;
            }
        }
        return false;
    }

    private Object row(long index) {
        return plane(index / counts[depth - 2])[first[depth - 2] + (int) (index % counts[depth - 2])];
    }

    /** Different outer arrays may hold the same rows. */
    private boolean sharesARowWith(Rows other) {
        if (ownRows == null) {
            ownRows = Collections.newSetFromMap(new IdentityHashMap<>());
        }
        for (long index = 0; index < rows; index++) {
            ownRows.add(row(index));
        }
        long index = 0;
        while (index < other.rows && !ownRows.contains(other.row(index))) {
            index++;
        }
        ownRows.clear();
        return index < other.rows;
    }

    private boolean meets(Rows other) {
        for (int d = 0; d < depth; d++) {
            if (first[d] >= other.first[d] + other.counts[d] || other.first[d] >= first[d] + counts[d]) {
                return false;
            }
        }
        return true;
    }
}
