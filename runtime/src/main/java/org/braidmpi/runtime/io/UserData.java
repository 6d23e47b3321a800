package org.braidmpi.runtime.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.ScalarWidths;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** The user's side of one read or write, as a stream of bytes in the file's representation. */
final class UserData {
    private final @Nullable Object buffer;
    private final long count;
    private final Type type;
    private final Cursor cursor = new Cursor();
    /** Set if bytes must be reversed. External32 is big-endian, and gives each of Java's types its own width. */
    private final @Nullable ScalarWidths scalars;

    UserData(@Nullable Object buffer, long count, Type type, boolean external) {
        this.buffer = buffer;
        this.count = count;
        this.type = type;
        bind(cursor);
        ScalarWidths widths =
                external && ByteOrder.nativeOrder() != ByteOrder.BIG_ENDIAN ? new ScalarWidths(type) : null;
        scalars = widths == null || widths.areBytes() ? null : widths;
    }

    long bytes() {
        return cursor.length();
    }

    /** Whether the bytes in memory differ from those in the file. */
    boolean isConverted() {
        return scalars != null;
    }

    /** Points a cursor at the bytes as they are in memory. Unlike a message, a file keeps a buffer's byte order. */
    Cursor bind(Cursor other) {
        return other.bind(buffer, 0, count, type).asTheyLie();
    }

    /** The stream as a buffer that the system can use with no copy, if it is one. */
    @Nullable
    ByteBuffer direct() {
        return scalars == null
                        && cursor.isContiguous()
                        && cursor.storage() instanceof ByteBuffer bytes
                        && bytes.isDirect()
                ? bytes.slice((int) cursor.origin(), (int) cursor.length())
                : null;
    }

    /** Copies bytes of the stream to the region if {@code packing}. Otherwise copies them from it, and spoils it. */
    void copy(boolean packing, long from, Region region, int slot, int length) {
        if (scalars == null || length == 0) {
            move(packing, from, region, slot, length);
            return;
        }
        long end = from + length;
        long first = Math.min(scalars.ceiling(from), end);
        long last = Math.max(scalars.floor(end), first);
        copyPartOfScalar(packing, scalars, from, region, slot, (int) (first - from));
        copyScalars(packing, scalars, first, region, slot + (int) (first - from), (int) (last - first));
        copyPartOfScalar(packing, scalars, last, region, slot + (int) (last - from), (int) (end - last));
    }

    private void copyScalars(boolean packing, ScalarWidths widths, long from, Region region, int slot, int length) {
        if (packing) {
            move(true, from, region, slot, length);
        }
        widths.reverse(from, region, slot, length);
        if (!packing) {
            move(false, from, region, slot, length);
        }
    }

    /** Byte i of a scalar in the file is byte i from its end in memory. */
    private void copyPartOfScalar(
            boolean packing, ScalarWidths widths, long from, Region region, int slot, int length) {
        for (int i = 0; i < length; i++) {
            long at = from + i;
            move(packing, widths.floor(at) + widths.ceiling(at + 1) - 1 - at, region, slot + i, 1);
        }
    }

    private void move(boolean packing, long from, Region region, int slot, int length) {
        cursor.seek(from);
        if (packing) {
            cursor.read(region, slot, length);
        } else {
            cursor.write(region, slot, length);
        }
    }
}
