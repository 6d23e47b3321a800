package org.braidmpi.runtime.values;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.Rows;
import org.jspecify.annotations.Nullable;

/**
 * A part of the program's memory, as it was asked for. It is checked in each call. An API's class for it extends this.
 */
public abstract class Part {
    protected static final long TO_THE_END = Rows.TO_THE_END;

    final long[] from;
    final long[] to;

    /** What the bytes are taken for, or null for what they are. */
    final @Nullable Class<?> element;

    /** Whether its rows travel as one. */
    final boolean flat;

    @Nullable
    Object whole;

    private Segments.@Nullable View view;

    /** The bounds are for the first dimensions; in any others, all is meant. */
    protected Part(@Nullable Object whole, long[] from, long[] to, @Nullable Class<?> element, boolean flat) {
        this.whole = whole;
        this.from = from;
        this.to = to;
        this.element = element;
        this.flat = flat;
    }

    /** Makes it the same part of another array. */
    protected final void setWhole(@Nullable Object array) {
        whole = array;
    }

    /** Of a whole that is a segment. It is kept, since making it allocates. */
    final Segments.View view() {
        if (view == null) {
            view = Segments.view(Objects.requireNonNull(whole));
        }
        return view;
    }

    /** Checks the bounds of a part of something flat, and returns its length. */
    final long lengthWithin(String name, long length) {
        if (from.length == 0) {
            return length;
        } else if (from.length > 1 || to.length != 1 || from[0] < 0 || to[0] < from[0] || to[0] > length) {
            throw outside(name, "which has " + length + " elements");
        }
        return to[0] - from[0];
    }

    final long start() {
        return from.length == 0 ? 0 : from[0];
    }

    final MpiError outside(String name, String ofWhole) {
        String bounds = Arrays.toString(from) + " to " + Arrays.toString(to).replace(Long.toString(TO_THE_END), "end");
        return new MpiError(
                ErrorClass.BUFFER,
                name + " is the slice from " + bounds + ", but that does not lie within " + Sequences.describe(whole)
                        + ", " + ofWhole);
    }
}
