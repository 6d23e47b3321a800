package org.braidmpi.datatype.type;

/**
 * Walks the runs of bytes of item after item of a type, in packing order. It knows no end: the caller counts the bytes.
 * Neighbouring runs may touch. A walker is reused, and allocates only to grow its stack.
 *
 * <pre>{@code
 * runs.start(type, offset);
 * for (long left = count * type.size(); left > 0; ) {
 *     long bytes = Math.min(left, runs.length());
 *     use(runs.offset(), bytes);
 *     runs.advance(bytes);
 *     left -= bytes;
 * }
 * }</pre>
 */
public final class Runs {
    private static final long ENDLESS = 2 * SizeArithmetic.MOST;

    private Type type = Type.BYTE;
    private long firstByte;
    private long item;

    // The repetitions and lists that enclose the current run, outermost first.
    private Layout[] enclosing = new Layout[0];
    private long[] bases = new long[0];
    private long[] indexes = new long[0];
    private int depth;

    // The current run is the first of "repeats" equal ones.
    private long start;
    private long size;
    private long used;
    private long repeats;
    private long stride;

    /** Goes to the first byte of an item that lies at {@code origin}. The type must not be empty. */
    public Runs start(Type of, long origin) {
        type = of;
        firstByte = origin + of.firstByte();
        int levels = of.layout().depth;
        if (levels > enclosing.length) {
            enclosing = new Layout[levels];
            bases = new long[levels];
            indexes = new long[levels];
        }
        seek(0);
        return this;
    }

    /** Goes to any packed byte, in time that grows with the type's depth and the logarithm of its lists. */
    public void seek(long packedOffset) {
        Layout layout = type.layout();
        Layout repeated = layout.repeated;
        long extent = type.extent();
        depth = 0;
        if (layout.isRun()) {
            enterRuns(firstByte, extent == layout.size ? ENDLESS : layout.size, ENDLESS, extent, packedOffset);
        } else if (repeated != null && repeated.isRun() && layout.continuesAt(extent)) {
            enterRuns(firstByte, repeated.size, ENDLESS, layout.stride, packedOffset);
        } else {
            item = packedOffset / layout.size;
            enter(layout, firstByte + item * extent, packedOffset - item * layout.size);
        }
    }

    /** Where the current byte lies. */
    public long offset() {
        return start + used;
    }

    /** The bytes from the current one to the end of its run. */
    public long length() {
        return size - used;
    }

    /** How many runs of {@link #length()} bytes, this one included, follow each other at {@link #stride()}. */
    public long repeats() {
        return used == 0 ? repeats : 1;
    }

    public long stride() {
        return stride;
    }

    /** Moves on by at most {@link #length()} bytes. */
    public void advance(long bytes) {
        used += bytes;
        if (used == size) {
            skip(1);
        }
    }

    /** Moves to the start of a later run, at most {@link #repeats()} on. */
    public void skip(long runs) {
        used = 0;
        repeats -= runs;
        if (repeats > 0) {
            start += runs * stride;
        } else {
            next();
        }
    }

    /** If a run in a list of nothing but runs starts here, how many the list has from this one on; otherwise 0. */
    public int listed() {
        if (used != 0 || depth == 0 || !enclosing[depth - 1].isPlainList()) {
            return 0;
        }
        return (int) (enclosing[depth - 1].count - indexes[depth - 1]);
    }

    /** Where one of the {@link #listed()} runs lies; the current one is number 0. */
    public long listedOffset(int number) {
        return bases[depth - 1] + enclosing[depth - 1].offsets[(int) indexes[depth - 1] + number];
    }

    public long listedLength(int number) {
        return enclosing[depth - 1].sizeOfPart((int) indexes[depth - 1] + number);
    }

    /** Moves past some of the {@link #listed()} runs, at least one. */
    public void skipListed(int runs) {
        indexes[depth - 1] += runs - 1;
        next();
    }

    /**
     * If the {@link #listed()} runs are a whole list, how many copies of it follow each other at {@link #listStride()}.
     */
    public long listRepeats() {
        if (indexes[depth - 1] != 0 || (depth > 1 && enclosing[depth - 2].isList())) {
            return 0;
        }
        return depth == 1 ? ENDLESS : enclosing[depth - 2].count - indexes[depth - 2];
    }

    public long listStride() {
        return depth == 1 ? type.extent() : enclosing[depth - 2].stride;
    }

    /** The packed bytes of the whole list that the {@link #listed()} runs are in. */
    public long listSize() {
        return enclosing[depth - 1].size;
    }

    /** Moves past some of the {@link #listRepeats()} copies, at least one. */
    public void skipLists(long copies) {
        if (depth == 1) {
            item += copies - 1;
        } else {
            indexes[depth - 2] += copies - 1;
        }
        depth--;
        next();
    }

    private void next() {
        for (; depth > 0; depth--) {
            int top = depth - 1;
            Layout layout = enclosing[top];
            long index = ++indexes[top];
            if (index < layout.count) {
                Layout inner = layout.repeated;
                if (inner != null) {
                    enter(inner, bases[top] + index * layout.stride, 0);
                    return;
                }
                long base = bases[top] + layout.offsets[(int) index];
                inner = layout.part((int) index);
                if (inner == null) {
                    enterRuns(base, layout.sizeOfPart((int) index), 1, 0, 0);
                } else {
                    enter(inner, base, 0);
                }
                return;
            }
        }
        enter(type.layout(), firstByte + ++item * type.extent(), 0);
    }

    /** Descends to the run that holds packed byte {@code skipped} of a repetition or list. */
    private void enter(Layout outer, long outerBase, long skipped) {
        Layout layout = outer;
        long base = outerBase;
        long skip = skipped;
        while (true) {
            Layout inner = layout.repeated;
            if (inner == null) {
                int index = skip == 0 ? 0 : Layout.floorIndex(layout.starts, skip);
                push(layout, base, index);
                base += layout.offsets[index];
                skip -= layout.starts[index];
                inner = layout.part(index);
                if (inner == null) {
                    enterRuns(base, layout.sizeOfPart(index), 1, 0, skip);
                    return;
                }
            } else if (inner.isRun()) {
                enterRuns(base, inner.size, layout.count, layout.stride, skip);
                return;
            } else {
                long index = skip < inner.size ? 0 : skip / inner.size;
                push(layout, base, index);
                base += index * layout.stride;
                skip -= index * inner.size;
            }
            layout = inner;
        }
    }

    private void enterRuns(long base, long runSize, long count, long distance, long skip) {
        long index = skip < runSize ? 0 : skip / runSize;
        start = base + index * distance;
        size = runSize;
        used = skip - index * runSize;
        repeats = count - index;
        stride = distance;
    }

    private void push(Layout layout, long base, long index) {
        // Storing a reference costs a collector's barrier, and item after item stores the same one.
        if (enclosing[depth] != layout) {
            enclosing[depth] = layout;
        }
        bases[depth] = base;
        indexes[depth++] = index;
    }
}
