package org.braidmpi.runtime.values;

import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Chain;
import org.jspecify.annotations.Nullable;

/**
 * A value as the bytes of one message.
 *
 * @param content what {@link Packer#open} makes the value from, or for a parcel that is sent, what it may use again
 */
public record Parcel(
        int label,
        @Nullable Object buffer,
        long offset,
        long bytes,
        @Nullable Object content) {
    private static final int LENGTH_BITS = 40;

    /** Tells a head from the data of a call that does not match. */
    private static final long HEAD_MARK = 0x4272L << (LENGTH_BITS + Byte.SIZE);

    /** The {@link Storage} kind of the elements that a check of the two ends should see. */
    int kind() {
        return label == Label.DESCRIBED || Label.depth(label) > 1 ? Storage.BYTES : Label.kind(label);
    }

    long count() {
        return bytes >> Storage.shift(kind());
    }

    /** The buffer, for a call that takes it as bytes, which an array of booleans cannot be. */
    @Nullable
    Object asBytes() {
        return buffer instanceof boolean[] ? new Chain().add(buffer, 0, offset + bytes) : buffer;
    }

    /** What a receiver must know to make room. */
    static long head(int label, long bytes) {
        return HEAD_MARK | (long) label << LENGTH_BITS | bytes;
    }

    static boolean isHead(long head) {
        return (head ^ HEAD_MARK) >>> (LENGTH_BITS + Byte.SIZE) == 0;
    }

    static int labelIn(long head) {
        return (int) (head >>> LENGTH_BITS) & 0xff;
    }

    static long bytesIn(long head) {
        return head & ((1L << LENGTH_BITS) - 1);
    }
}
