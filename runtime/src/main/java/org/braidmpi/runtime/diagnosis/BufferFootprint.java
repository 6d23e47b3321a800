package org.braidmpi.runtime.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Runs;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** The memory that a send reads or a receive writes. */
final class BufferFootprint {
    private static final int PIECE_BYTES = 8 << 10;

    private final Cursor cursor;
    private final Type type;
    private final long count;
    private final long origin;

    BufferFootprint(@Nullable Object buffer, long offset, long count, Type type) {
        this.cursor = new Cursor().bind(buffer, offset, count, type);
        this.type = type;
        this.count = count;
        // Heap buffers are unwrapped, so that two slices of one array are seen to share it.
        this.origin = new Cursor().bindBytes(buffer, offset, 0).origin();
    }

    long bytes() {
        return cursor.length();
    }

    Type type() {
        return type;
    }

    Object storage() {
        return cursor.storage();
    }

    long checksum(BlockPool pool) {
        BlockPool.Block piece = pool.take(PIECE_BYTES);
        CRC32 sum = new CRC32();
        for (cursor.seek(0); cursor.remaining() > 0; ) {
            int step = (int) Math.min(cursor.remaining(), PIECE_BYTES);
            cursor.read(piece.region(), piece.offset(), step);
            sum.update(piece.region().bytes().slice(piece.offset(), step));
        }
        pool.give(piece);
        return sum.getValue();
    }

    /** The first byte and one past the last of each run, from element 0 of the storage. */
    List<long[]> runs() {
        if (type.isContiguous() || bytes() == 0) {
            return bytes() == 0 ? List.of() : List.of(new long[] {origin, origin + bytes()});
        }
        List<long[]> all = new ArrayList<>();
        Runs runs = new Runs().start(type, origin);
        for (long left = count * type.size(); left > 0; ) {
            long length = Math.min(left, runs.length());
            all.add(new long[] {runs.offset(), runs.offset() + length});
            runs.advance(length);
            left -= length;
        }
        return all;
    }
}
