package org.braidmpi.btl.sm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Random;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class RingTest {
    @Test
    void aRankTakesAboutItsBudgetHoweverManyNeighboursItHas() {
        for (int rings : new int[] {1, 2, 3, 15, 63, 127, 255, 511}) {
            RingLayout geometry = RingLayout.within(2 << 20, rings, 32 << 10);
            assertTrue(geometry.totalBytes() <= 2 << 20, geometry::toString);
            assertTrue(geometry.chunks() >= 16, geometry::toString);
            assertTrue(geometry.largestInRing() >= Endpoint.WHOLE_BYTES, geometry::toString);
        }
    }

    /** Includes the hang that is easy to build: a writer refused while the reader has nothing left to report. */
    @Test
    void anyMixOfSizesArrivesWholeAndAnEmptyRingNeverRefuses() {
        Random random = Seed.random();
        for (int round = 0; round < 60; round++) {
            RingLayout geometry = RingLayout.within(1L << (8 + random.nextInt(14)), 1, 1024 << random.nextInt(8));
            Region segment = Region.allocate(geometry.totalBytes());
            RingWriter writer = new RingWriter(segment, geometry, 0, new ChunkPool(geometry));
            RingReader reader = new RingReader(segment, geometry, 0);
            ArrayDeque<ByteBuffer> expected = new ArrayDeque<>();
            FragmentSink check = (peer, kind, h0, h1, h2, data, offset, length) ->
                    assertEquals(expected.remove(), data.bytes().slice(offset, length));
            byte[] bytes = new byte[1 << 18];
            random.nextBytes(bytes);
            for (int step = 0; step < 2000; step++) {
                int start = random.nextInt(1000);
                int length = random.nextInt(1 << random.nextInt(18));
                int taken = writer.write(0, 0, 0, 0, new Cursor().bindBytes(bytes, start, length), length);
                if (taken == Endpoint.REFUSED) {
                    assertFalse(expected.isEmpty(), () -> "an empty ring refused " + length + " bytes: " + geometry);
                } else {
                    assertTrue(taken == length
                            || (taken >= Endpoint.WHOLE_BYTES && taken % Endpoint.SPLIT_ALIGNMENT == 0));
                    expected.add(ByteBuffer.wrap(bytes, start, taken));
                }
                for (int reads = random.nextInt(40) == 0 ? random.nextInt(100) : 0;
                        reads > 0 && reader.hasFragment();
                        reads--) {
                    reader.consume(0, check);
                }
                assertEquals(!expected.isEmpty(), reader.hasFragment());
            }
        }
    }

    @Test
    void stalledReceiversThatHoldEveryChunkDoNotStopAnother() {
        RingLayout geometry = RingLayout.within(1 << 20, 3, 32 << 10);
        Region segment = Region.allocate(geometry.totalBytes());
        ChunkPool pool = new ChunkPool(geometry);
        Cursor data = new Cursor().bindBytes(new byte[16 << 20], 0, 16 << 20);
        for (int ring = 0; ring < 3; ring++) {
            RingWriter writer = new RingWriter(segment, geometry, ring, pool);
            int fragments = 0;
            while (writer.write(0, 0, 0, 0, data, 1 << 20) != Endpoint.REFUSED) {
                fragments++;
            }
            assertTrue(fragments > 0, "ring " + ring);
        }
    }
}
