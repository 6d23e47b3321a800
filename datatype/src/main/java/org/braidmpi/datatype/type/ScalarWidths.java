package org.braidmpi.datatype.type;

import java.nio.ByteBuffer;
import org.braidmpi.datatype.memory.Region;

/** The scalars in a stream of packed items, for changing their byte order. Offsets count from the stream's start. */
public final class ScalarWidths {
    private final ElementWidths signature;
    // Set by find: the scalars from the one asked for up to "end" all have this width.
    private int width;
    private long start;
    private long end;

    public ScalarWidths(Type type) {
        signature = type.content().signature();
    }

    /** Whether every scalar is one byte, so that no order applies. */
    public boolean areBytes() {
        return signature.scalarWidth == 1;
    }

    /** The last boundary between scalars at or before an offset. */
    public long floor(long packedOffset) {
        find(packedOffset);
        return start;
    }

    /** The first boundary between scalars at or after an offset. */
    public long ceiling(long packedOffset) {
        find(packedOffset);
        return start == packedOffset ? start : start + width;
    }

    /**
     * Reverses each of the whole scalars that lie at {@code offset} in the region and {@code packedOffset} in the
     * stream.
     */
    public void reverse(long packedOffset, Region region, int offset, int length) {
        ByteBuffer bytes = region.bytes();
        for (int done = 0; done < length; ) {
            find(packedOffset + done);
            int step = (int) Math.min(length - done, end - start);
            int stop = offset + done + step;
            for (int at = offset + done; width > 1 && at < stop; at += width) {
                switch (width) {
                    case Long.BYTES -> bytes.putLong(at, Long.reverseBytes(bytes.getLong(at)));
                    case Integer.BYTES -> bytes.putInt(at, Integer.reverseBytes(bytes.getInt(at)));
                    default -> bytes.putShort(at, Short.reverseBytes(bytes.getShort(at)));
                }
            }
            done += step;
        }
    }

    private void find(long packedOffset) {
        ElementWidths pattern = signature;
        long within = packedOffset;
        end = Long.MAX_VALUE;
        while (pattern.scalarWidth == 0) {
            within %= pattern.size;
            int index = Layout.floorIndex(pattern.starts, within);
            end = packedOffset + pattern.starts[index + 1] - within;
            within -= pattern.starts[index];
            pattern = pattern.stretches[index];
        }
        width = pattern.scalarWidth;
        start = packedOffset - within % width;
    }
}
