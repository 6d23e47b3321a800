package org.braidmpi.btl.tcp;

import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChunksTest {
    @Test
    void aSmallChunkIsUsedAgainHoweverManyLargeOnesAreIdle() {
        SocketBuffers chunks = new SocketBuffers();
        List<SocketBuffers.Chunk> large =
                Stream.generate(() -> chunks.take(512 << 10)).limit(20).toList();
        large.forEach(chunks::give);
        SocketBuffers.Chunk small = chunks.take(40);
        chunks.give(small);
        assertSame(small, chunks.take(40));
    }
}
