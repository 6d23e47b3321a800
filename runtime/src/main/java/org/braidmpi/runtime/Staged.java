package org.braidmpi.runtime;

import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.datatype.TypeStamp;
import org.braidmpi.core.memory.BlockPool;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/** A packed copy of a user's data, for a send that must not depend on the user's buffer. */
final class Staged {
    /** Larger copies go to the heap, where they need not be rounded up and are freed promptly. */
    private static final int LARGEST_BLOCK = 1 << 20;

    private static final int SCRATCH_BYTES = 32 << 10;

    private final BlockPool pool;
    private final boolean stamping;
    private final Cursor source = new Cursor();
    private BlockPool.@Nullable Block block;

    Staged(Pml pml) {
        pool = pml.bml().blocks();
        stamping = pml.isObserved();
    }

    /** Copies the items, and makes the copy the data of {@code send}. */
    void fill(@Nullable Object buffer, long offset, int count, Type type, SendRequest send) {
        Cursor copy = send.data();
        if (stamping) {
            send.setStamp(TypeStamp.of(type, count * type.size()));
        }
        long length = source.bind(buffer, offset, count, type).length();
        BlockPool.Block taken = pool.take(length <= LARGEST_BLOCK ? (int) length : SCRATCH_BYTES);
        block = taken;
        if (length <= LARGEST_BLOCK) {
            source.read(taken.region(), taken.offset(), (int) length);
            copy.bindBytes(taken.region(), taken.offset(), length);
        } else {
            copy.bindBytes(new long[Math.toIntExact((length + Long.BYTES - 1) / Long.BYTES)], 0, length);
            while (source.remaining() > 0) {
                int step = (int) Math.min(source.remaining(), SCRATCH_BYTES);
                source.read(taken.region(), taken.offset(), step);
                copy.write(taken.region(), taken.offset(), step);
            }
        }
        source.release();
    }

    void release() {
        if (block != null) {
            pool.give(block);
            block = null;
        }
    }
}
