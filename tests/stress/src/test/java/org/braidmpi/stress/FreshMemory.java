package org.braidmpi.stress;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.datatype.memory.Region;

/** Zeroed regions cut from one ring of memory: a direct buffer for each of millions of states would be far slower. */
final class FreshMemory {
    static final int BYTES = 2304;

    /** Several times the states that jcstress holds at once. */
    private static final int REGIONS = 1 << 15;

    private static final ByteBuffer MEMORY = Region.allocate(REGIONS * BYTES).bytes();
    private static final byte[] ZEROS = new byte[BYTES];
    private static final AtomicInteger NEXT = new AtomicInteger();

    private FreshMemory() {}

    static Region region() {
        return new Region(MEMORY.slice((NEXT.getAndIncrement() & (REGIONS - 1)) * BYTES, BYTES)
                .put(0, ZEROS));
    }
}
