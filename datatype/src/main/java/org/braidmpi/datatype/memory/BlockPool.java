package org.braidmpi.datatype.memory;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Scratch memory in sizes that are powers of two, recycled so that nothing is allocated in steady state. Small blocks
 * are cut from slabs; large ones beyond what the pool may keep are left to the collector. For one thread at a time.
 */
public final class BlockPool {
    private static final int SMALLEST_SHIFT = 5;
    private static final int SLAB_BYTES = 64 << 10;
    private static final long MOST_IDLE_BYTES = 16 << 20;

    private final @Nullable Block[] idle = new Block[Integer.SIZE];
    private long idleLargeBytes;

    /**
     * Those left to the collector, by size. They serve again until it takes them: it does not hurry for memory outside
     * the heap, which would pile up if each burst allocated anew.
     */
    private final Map<Integer, ArrayDeque<WeakReference<Block>>> surplus = new HashMap<>();

    /** A run of a region, aligned to at least 32 bytes. */
    public static final class Block {
        private final Region region;
        private final int offset;
        private final int shift;
        private @Nullable Block next;
        private @Nullable WeakReference<Block> weak;

        private Block(Region region, int offset, int shift) {
            this.region = region;
            this.offset = offset;
            this.shift = shift;
        }

        private WeakReference<Block> weakly() {
            if (weak == null) {
                weak = new WeakReference<>(this);
            }
            return weak;
        }

        public Region region() {
            return region;
        }

        public int offset() {
            return offset;
        }

        public int size() {
            return 1 << shift;
        }
    }

    /** A block of at least this many bytes, up to 1 GiB, with any content. */
    public Block take(int bytes) {
        int shift = Math.max(SMALLEST_SHIFT, Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(bytes, 1) - 1));
        Block block = idle[shift];
        if (block == null) {
            return allocate(shift);
        }
        idle[shift] = block.next;
        block.next = null;
        if (block.size() >= SLAB_BYTES) {
            idleLargeBytes -= block.size();
        }
        return block;
    }

    public void give(Block block) {
        if (block.size() >= SLAB_BYTES) {
            // One of each moderate size always stays, or idle blocks of other sizes would make every use allocate.
            boolean onlyOne = idle[block.shift] == null && block.size() <= MOST_IDLE_BYTES / 4;
            if (idleLargeBytes >= MOST_IDLE_BYTES && !onlyOne) {
                surplus.computeIfAbsent(block.shift, shift -> new ArrayDeque<>())
                        .push(block.weakly());
                return;
            }
            idleLargeBytes += block.size();
        }
        block.next = idle[block.shift];
        idle[block.shift] = block;
    }

    private Block allocate(int shift) {
        for (ArrayDeque<WeakReference<Block>> left = surplus.get(shift); left != null && !left.isEmpty(); ) {
            Block block = left.pop().get();
            if (block != null) {
                return block;
            }
        }
        int size = 1 << shift;
        Region region = Region.allocate(Math.max(size, SLAB_BYTES));
        for (int offset = region.size() - size; offset > 0; offset -= size) {
            give(new Block(region, offset, shift));
        }
        return new Block(region, 0, shift);
    }
}
