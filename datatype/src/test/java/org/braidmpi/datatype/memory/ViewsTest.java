package org.braidmpi.datatype.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.braidmpi.datatype.pack.Overlap;
import org.braidmpi.datatype.shm.SharedHeap;
import org.junit.jupiter.api.Test;

class ViewsTest {
    @Test
    void aNoteKeepsNoMemoryAlive() throws InterruptedException {
        WeakReference<ByteBuffer> parent = sliceAndDrop();
        while (!parent.refersTo(null)) {
            System.gc();
            Thread.sleep(10);
        }
        assertNull(parent.get());
    }

    private static WeakReference<ByteBuffer> sliceAndDrop() {
        ByteBuffer parent = SharedHeap.allocatePrivately(64);
        ByteBuffer slice = Views.noteSlice(parent, parent.slice(8, 56), 8);
        assertEquals(8, Views.bytesBefore(slice));
        assertEquals(24, Views.bytesBefore(Views.noteSlice(slice, slice.slice(16, 8), 16)));
        return new WeakReference<>(parent);
    }

    @Test
    void aSliceIsKnownHoweverManyCameBefore() {
        ByteBuffer parent = SharedHeap.allocatePrivately(1 << 17);
        List<ByteBuffer> slices = new ArrayList<>();
        for (int offset = 0; offset < parent.capacity(); offset++) {
            slices.add(Views.noteSlice(parent, parent.slice(offset, 1), offset));
        }
        for (int offset = 0; offset < parent.capacity(); offset++) {
            assertEquals(offset, Views.bytesBefore(slices.get(offset)));
        }
    }

    @Test
    void runsThatShareAByteAreNeverCalledApart() {
        long seed = System.nanoTime();
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        byte[] array = new byte[64];
        for (ByteBuffer whole :
                List.of(ByteBuffer.wrap(array), ByteBuffer.allocateDirect(64), SharedHeap.allocatePrivately(64))) {
            for (int i = 0; i < 5000; i++) {
                int[] start = {random.nextInt(32), random.nextInt(32)};
                int[] length = {1 + random.nextInt(24), 1 + random.nextInt(24)};
                boolean possible = Overlap.isPossible(
                        view(whole, start[0], random), 0, length[0], view(whole, start[1], random), 0, length[1]);
                boolean shared = start[0] < start[1] + length[1] && start[1] < start[0] + length[0];
                assertTrue(possible || !shared, whole + " " + Arrays.toString(start) + Arrays.toString(length));
            }
        }
    }

    private static Object view(ByteBuffer whole, int start, Random random) {
        ByteBuffer slice = whole.slice(start, whole.capacity() - start);
        return switch (random.nextInt(5)) {
            case 0 -> Views.noteSlice(whole, slice, start);
            case 1 -> slice.asReadOnlyBuffer();
            case 2 -> slice.asIntBuffer();
            case 3 -> start == 0 && whole.hasArray() ? whole.array() : slice.duplicate();
            default -> slice;
        };
    }

    @Test
    void everydayBuffersAreKnownToBeApart() {
        ByteBuffer direct = ByteBuffer.allocateDirect(64);
        assertFalse(Overlap.isPossible(new int[4], 0, 16, new int[4], 0, 16));
        assertFalse(Overlap.isPossible(direct, 0, 32, direct.slice(32, 32), 0, 32));
        assertFalse(Overlap.isPossible(direct, 0, 32, new byte[32], 0, 32));
        assertFalse(Overlap.isPossible(SharedHeap.allocatePrivately(8), 0, 8, SharedHeap.allocatePrivately(8), 0, 8));
    }
}
