package org.braidmpi.btl.tcp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameReaderTest {
    @Test
    void framesAreFoundWhereverTheStreamIsCut() throws IOException {
        Random random = Seed.random();
        Region stream = Region.allocate(4 << 20);
        List<Integer> starts = new ArrayList<>();
        int end = 0;
        while (end < 3 << 20) {
            int length = random.nextInt(1 << random.nextInt(19));
            stream.bytes().put(end, bytes(random, FrameLayout.size(length))).putInt(end, length);
            starts.add(end);
            end += FrameLayout.size(length);
        }
        SocketBuffers chunks = new SocketBuffers();
        // With this many lent, readers trade their buffers for smaller ones.
        for (int i = random.nextInt(40); i > 0; i--) {
            chunks.take(1);
        }
        Pipe pipe = Pipe.open();
        try (Pipe.SinkChannel sink = pipe.sink();
                Pipe.SourceChannel source = pipe.source()) {
            sink.configureBlocking(false);
            source.configureBlocking(false);
            FrameReader reader = new FrameReader(source, chunks, 64 << 10);
            for (int written = 0, found = 0; found < starts.size(); reader.settle()) {
                int step = Math.min(end - written, random.nextInt(1 << random.nextInt(17)));
                written += sink.write(stream.bytes().slice(written, step));
                if (reader.hasFrame() || (reader.fill(random.nextBoolean()) && reader.hasFrame())) {
                    int start = starts.get(found++);
                    int size = FrameLayout.size(stream.getInt(start));
                    assertEquals(
                            stream.bytes().slice(start, size),
                            reader.region().bytes().slice(reader.next(), size));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, FrameLayout.MAX_PAYLOAD + 1, 5 << 24, Integer.MIN_VALUE})
    void aLengthOrFlagOutOfBoundsIsRefused(int word) throws IOException {
        Pipe pipe = Pipe.open();
        try (Pipe.SinkChannel sink = pipe.sink();
                Pipe.SourceChannel source = pipe.source()) {
            sink.write(ByteBuffer.allocate(FrameLayout.HEADER)
                    .order(ByteOrder.nativeOrder())
                    .putInt(0, word));
            IOException refusal = assertThrows(
                    IOException.class, () -> new FrameReader(source, new SocketBuffers(), 1024).fill(false));
            assertTrue(refusal.getMessage().contains("malformed frame"));
        }
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
