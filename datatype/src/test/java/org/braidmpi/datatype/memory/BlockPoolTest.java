package org.braidmpi.datatype.memory;

import static org.junit.jupiter.api.Assertions.assertSame;

import org.junit.jupiter.api.Test;

class BlockPoolTest {
    @Test
    void aBlockIsUsedAgainThoughALargerOneFillsThePool() {
        BlockPool pool = new BlockPool();
        pool.give(pool.take(16 << 20));
        BlockPool.Block block = pool.take(64 << 10);
        pool.give(block);
        assertSame(block, pool.take(64 << 10));
    }
}
