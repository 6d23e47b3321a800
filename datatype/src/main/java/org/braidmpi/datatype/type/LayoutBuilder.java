package org.braidmpi.datatype.type;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Joins parts into one {@link Layout}. Runs that touch become one, and evenly spaced equal parts a repetition. */
final class LayoutBuilder {
    /** A list this short is copied into its parent, where its runs may join their neighbours. */
    private static final int MOST_INLINED_PARTS = 8;

    private long[] offsets = new long[4];
    private long[] starts = new long[5];
    private @Nullable Layout[] parts = new Layout[4];
    private int count;
    private boolean nested;
    private long firstByte;

    /** Appends a layout whose first byte lies at {@code displacement}. */
    void add(long displacement, Layout layout) {
        if (layout.isList() && layout.count <= MOST_INLINED_PARTS) {
            for (int i = 0; i < layout.count; i++) {
                append(SizeArithmetic.sum(displacement, layout.offsets[i]), layout.sizeOfPart(i), layout.part(i));
            }
        } else {
            addWhole(displacement, layout);
        }
    }

    /** As {@link #add}, but always as one part. */
    void addWhole(long displacement, Layout layout) {
        append(displacement, layout.size, layout.isRun() ? null : layout);
    }

    void addRun(long displacement, long size) {
        append(displacement, size, null);
    }

    /** The displacement of the first byte that was added. */
    long firstByte() {
        return firstByte;
    }

    Layout build() {
        if (count == 0) {
            return Layout.run(0);
        }
        if (isRegular()) {
            Layout first = parts[0];
            return (first == null ? Layout.run(starts[1]) : first).repeat(count, offsets[1]);
        }
        return new Layout(
                Arrays.copyOf(offsets, count),
                Arrays.copyOf(starts, count + 1),
                nested ? Arrays.copyOf(parts, count) : null);
    }

    private void append(long displacement, long size, @Nullable Layout part) {
        if (size == 0) {
            return;
        }
        if (count == 0) {
            firstByte = SizeArithmetic.check(displacement);
        }
        long offset = SizeArithmetic.sum(displacement, -firstByte);
        long total = SizeArithmetic.sum(starts[count], size);
        if (part == null && count > 0 && parts[count - 1] == null && offsets[count - 1] + sizeOf(count - 1) == offset) {
            starts[count] = total;
            return;
        }
        if (count == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * count);
            starts = Arrays.copyOf(starts, 2 * count + 1);
            parts = Arrays.copyOf(parts, 2 * count);
        }
        offsets[count] = offset;
        parts[count] = part;
        starts[++count] = total;
        nested |= part != null;
    }

    private boolean isRegular() {
        for (int i = 1; i < count; i++) {
            if (parts[i] != parts[0] || sizeOf(i) != sizeOf(0) || offsets[i] - offsets[i - 1] != offsets[1]) {
                return false;
            }
        }
        return true;
    }

    private long sizeOf(int index) {
        return starts[index + 1] - starts[index];
    }
}
