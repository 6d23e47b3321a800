package org.braidmpi.datatype.type;

import java.util.Arrays;

/**
 * The widths of the elements in a stream of packed items: a pattern that repeats for ever. It is one element, or a
 * sequence of stretches, each of which repeats another pattern a whole number of times.
 */
final class ElementWidths {
    private static final ElementWidths[] SCALARS = {
        new ElementWidths(1, 1), new ElementWidths(2, 2), new ElementWidths(4, 4), new ElementWidths(8, 8)
    };
    private static final ElementWidths FLOAT_COMPLEX = new ElementWidths(8, 4);
    private static final ElementWidths DOUBLE_COMPLEX = new ElementWidths(16, 8);

    final long size;
    /** The width of each scalar, or 0 if they differ. */
    final int scalarWidth;

    final ElementWidths[] stretches;
    /** The bytes before each stretch, and at the end the size. */
    final long[] starts;

    private final long elements;
    private final long[] elementsBefore;

    private ElementWidths(int size, int scalarWidth) {
        this.size = size;
        this.scalarWidth = scalarWidth;
        stretches = new ElementWidths[0];
        starts = new long[0];
        elements = 1;
        elementsBefore = starts;
    }

    private ElementWidths(ElementWidths[] stretches, long[] starts) {
        this.stretches = stretches;
        this.starts = starts;
        size = starts[stretches.length];
        elementsBefore = new long[starts.length];
        int width = stretches[0].scalarWidth;
        for (int i = 0; i < stretches.length; i++) {
            ElementWidths stretch = stretches[i];
            elementsBefore[i + 1] = elementsBefore[i] + (starts[i + 1] - starts[i]) / stretch.size * stretch.elements;
            width = stretch.scalarWidth == width ? width : 0;
        }
        elements = elementsBefore[stretches.length];
        scalarWidth = width;
    }

    static ElementWidths scalar(int width) {
        return SCALARS[Integer.numberOfTrailingZeros(width)];
    }

    static ElementWidths complex(int partWidth) {
        return partWidth == Float.BYTES ? FLOAT_COMPLEX : DOUBLE_COMPLEX;
    }

    /** The elements in the first {@code bytes}, or -1 if they end inside one. */
    long elementsIn(long bytes) {
        long total = 0;
        long left = bytes;
        for (ElementWidths pattern = this; ; ) {
            total += left / pattern.size * pattern.elements;
            left %= pattern.size;
            if (left == 0 || pattern.stretches.length == 0) {
                return left == 0 ? total : -1;
            }
            int index = Layout.floorIndex(pattern.starts, left);
            total += pattern.elementsBefore[index];
            left -= pattern.starts[index];
            pattern = pattern.stretches[index];
        }
    }

    long bytesOf(long elementCount) {
        long total = 0;
        long left = elementCount;
        for (ElementWidths pattern = this; ; ) {
            total = SizeArithmetic.sum(total, SizeArithmetic.product(left / pattern.elements, pattern.size));
            left %= pattern.elements;
            if (left == 0) {
                return total;
            }
            int index = Layout.floorIndex(pattern.elementsBefore, left);
            total += pattern.starts[index];
            left -= pattern.elementsBefore[index];
            pattern = pattern.stretches[index];
        }
    }

    /** Joins stretches into one pattern. */
    static final class Builder {
        private ElementWidths[] stretches = new ElementWidths[2];
        private long[] starts = new long[3];
        private int count;

        /** Appends {@code bytes} of a pattern: a whole, positive number of its repetitions. */
        void add(ElementWidths pattern, long bytes) {
            long total = SizeArithmetic.sum(starts[count], bytes);
            if (count == 0 || stretches[count - 1] != pattern) {
                if (count == stretches.length) {
                    stretches = Arrays.copyOf(stretches, 2 * count);
                    starts = Arrays.copyOf(starts, 2 * count + 1);
                }
                stretches[count++] = pattern;
            }
            starts[count] = total;
        }

        ElementWidths build() {
            if (count <= 1) {
                return count == 0 ? scalar(1) : stretches[0];
            }
            return new ElementWidths(Arrays.copyOf(stretches, count), Arrays.copyOf(starts, count + 1));
        }
    }
}
