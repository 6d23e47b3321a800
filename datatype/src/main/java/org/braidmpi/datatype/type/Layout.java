package org.braidmpi.datatype.type;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A type's copy plan: where its bytes lie, in packing order, measured from the first of them. A layout is one run, a
 * repetition of another layout, or a list of parts. Layouts share their parts and never unroll a repetition, so a plan
 * is no larger than the arguments that described it.
 */
final class Layout {
    private static final long[] NONE = {};

    /** Packed bytes. */
    final long size;
    /** The lowest byte touched. */
    final long low;
    /** One past the highest byte touched. */
    final long high;
    /** Whether each byte lies above the one before it. */
    final boolean ascending;
    /** The levels of repetitions and lists, this one included. */
    final int depth;

    /** What a repetition repeats; null in a run or a list. */
    final @Nullable Layout repeated;

    final long count;
    final long stride;

    /** Where each part of a list lies; empty in a run or a repetition. */
    final long[] offsets;
    /** The packed bytes before each part, and at the end the size. */
    final long[] starts;
    /** The parts, with null for a plain run; itself null if all are plain. */
    private final @Nullable Layout @Nullable [] parts;

    private Layout(long size, @Nullable Layout repeated, long count, long stride) {
        this.size = size;
        this.repeated = repeated;
        this.count = count;
        this.stride = stride;
        offsets = NONE;
        starts = NONE;
        parts = null;
        if (repeated == null) {
            low = 0;
            high = size;
            ascending = true;
            depth = 0;
        } else {
            long span = SizeArithmetic.product(count - 1, stride);
            low = SizeArithmetic.sum(repeated.low, Math.min(0, span));
            high = SizeArithmetic.sum(repeated.high, Math.max(0, span));
            ascending = repeated.ascending && stride >= repeated.high;
            depth = repeated.depth + 1;
        }
    }

    /** A list of at least two parts, the first at offset 0. */
    Layout(long[] offsets, long[] starts, @Nullable Layout @Nullable [] parts) {
        this.offsets = offsets;
        this.starts = starts;
        this.parts = parts;
        size = starts[offsets.length];
        repeated = null;
        count = offsets.length;
        stride = 0;
        long lowest = 0;
        long highest = 0;
        boolean inOrder = true;
        int deepest = 0;
        for (int i = 0; i < offsets.length; i++) {
            Layout part = parts == null ? null : parts[i];
            inOrder &= offsets[i] >= highest && (part == null || part.ascending);
            lowest = Math.min(lowest, SizeArithmetic.sum(offsets[i], part == null ? 0 : part.low));
            highest = Math.max(
                    highest, SizeArithmetic.sum(offsets[i], part == null ? starts[i + 1] - starts[i] : part.high));
            deepest = Math.max(deepest, part == null ? 0 : part.depth);
        }
        low = lowest;
        high = highest;
        ascending = inOrder;
        depth = deepest + 1;
    }

    static Layout run(long size) {
        return new Layout(SizeArithmetic.check(size), null, 1, 0);
    }

    /** This layout {@code times} times, in the simplest form that says so. */
    Layout repeat(long times, long distance) {
        if (times == 1) {
            return this;
        }
        long total = SizeArithmetic.product(times, size);
        if (total == 0 || (isRun() && distance == size)) {
            return run(total);
        }
        if (repeated != null && continuesAt(distance)) {
            return new Layout(total, repeated, times * count, stride);
        }
        return new Layout(total, this, times, distance);
    }

    /** Whether a copy of this repetition at that distance keeps its stride going. */
    boolean continuesAt(long distance) {
        return distance == count * stride;
    }

    boolean isRun() {
        return depth == 0;
    }

    boolean isList() {
        return offsets.length != 0;
    }

    /** Whether this is a list of nothing but runs. */
    boolean isPlainList() {
        return parts == null && isList();
    }

    /** A part of a list, or null if it is a plain run. */
    @Nullable
    Layout part(int index) {
        return parts == null ? null : parts[index];
    }

    long sizeOfPart(int index) {
        return starts[index + 1] - starts[index];
    }

    /** The last index whose value is at most {@code value}, in strictly rising values of which the first is 0. */
    static int floorIndex(long[] rising, long value) {
        int found = Arrays.binarySearch(rising, value);
        return found >= 0 ? found : -found - 2;
    }
}
