package org.braidmpi.datatype.pack;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** Whether two runs of the program's memory may share a byte. Where Java does not tell, the answer is yes. */
public final class Overlap {
    /** Java gives the address of a direct ByteBuffer modulo this. */
    private static final int ADDRESS_RANGE = 1 << 30;

    private Overlap() {}

    /** Of two arguments that have been checked. */
    public static boolean isPossible(
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            @Nullable Object other,
            long otherOffset,
            long otherCount,
            Type otherType) {
        return mayShareMemory(buffer, other)
                && count * type.size() > 0
                && otherCount * otherType.size() > 0
                && isPossible(
                        buffer,
                        offset + type.lowestByte(count),
                        offset + type.highestByte(count),
                        other,
                        otherOffset + otherType.lowestByte(otherCount),
                        otherOffset + otherType.highestByte(otherCount));
    }

    /** The quick first test, which two different arrays fail. */
    @SuppressWarnings("ReferenceEquality")
    public static boolean mayShareMemory(@Nullable Object buffer, @Nullable Object other) {
        return buffer != null
                && other != null
                && (buffer == other
                        || buffer instanceof Buffer
                        || other instanceof Buffer
                        || buffer instanceof Pieces
                        || other instanceof Pieces);
    }

    /** Each run goes from a low byte to just below a high one, counted from element 0 of its buffer. */
    @SuppressWarnings("ReferenceEquality")
    public static boolean isPossible(
            @Nullable Object buffer, long low, long high, @Nullable Object other, long otherLow, long otherHigh) {
        if (low >= high || otherLow >= otherHigh || buffer == null || other == null) {
            return false;
        } else if (buffer == other) {
            return low < otherHigh && otherLow < high;
        } else if (buffer instanceof Pieces pieces) {
            return pieces.mayShare(other);
        } else if (other instanceof Pieces pieces) {
            return pieces.mayShare(buffer);
        } else if (buffer instanceof Buffer nio && nio.hasArray()) {
            long start = Views.bytesBefore(nio);
            return isPossible(nio.array(), start + low, start + high, other, otherLow, otherHigh);
        } else if (other instanceof Buffer nio && nio.hasArray()) {
            return isPossible(other, otherLow, otherHigh, buffer, low, high);
        } else if (isDirect(buffer) != isDirect(other)) {
            return false;
        } else if (buffer instanceof Buffer first && other instanceof Buffer second) {
            return isPossibleIn(first, low, high, second, otherLow, otherHigh);
        }
        // A read-only buffer, or a typed view of a byte array, hides its array.
        return buffer instanceof Buffer || other instanceof Buffer;
    }

    private static boolean isDirect(Object storage) {
        return storage instanceof Buffer nio && nio.isDirect();
    }

    private static boolean isPossibleIn(
            Buffer first, long low, long high, Buffer second, long otherLow, long otherHigh) {
        if (first instanceof ByteBuffer bytes && second instanceof ByteBuffer otherBytes && first.isDirect()) {
            long distance = otherBytes.alignmentOffset(0, ADDRESS_RANGE)
                    + otherLow
                    - bytes.alignmentOffset(0, ADDRESS_RANGE)
                    - low;
            long ahead = distance & (ADDRESS_RANGE - 1);
            if (ahead >= high - low && ahead + otherHigh - otherLow <= ADDRESS_RANGE) {
                return false;
            }
        }
        Views.View view = Views.of(first);
        Views.View otherView = Views.of(second);
        if (view == null || otherView == null) {
            return true;
        } else if (view.allocation().equals(otherView.allocation())) {
            return view.offset() + low < otherView.offset() + otherHigh
                    && otherView.offset() + otherLow < view.offset() + high;
        }
        return !view.allocation().isOwn() || !otherView.allocation().isOwn();
    }
}
