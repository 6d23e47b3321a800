package mpi;

import org.jspecify.annotations.Nullable;

/** A number of elements that may not fit an {@code int}. */
@SuppressWarnings({"rawtypes", "ComparableType"})
public final class Count implements Comparable {
    private long count;

    /** Holds the given number. */
    public Count(long count) {
        this.count = count;
    }

    /** The number. */
    public long getCount() {
        return count;
    }

    /** Replaces the number. */
    public void setCount(long count) {
        this.count = count;
    }

    /** Whether the other object is a {@code Count} of the same number. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Count that && count == that.count;
    }

    /** A hash of the number. */
    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }

    /** Gives -1, 0 or 1 as this number is less than, equal to or greater than that of another {@code Count}. */
    @Override
    public int compareTo(Object other) {
        return Long.compare(count, ((Count) other).count);
    }

    /** The number in decimal. */
    @Override
    public String toString() {
        return Long.toString(count);
    }
}
