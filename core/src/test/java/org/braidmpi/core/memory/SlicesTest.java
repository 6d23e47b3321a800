package org.braidmpi.core.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class SlicesTest {
    @Test
    void aDroppedParentIsFreedEvenWhenLaterSlicesAreNotNoted() throws InterruptedException {
        WeakReference<ByteBuffer> parent = sliceAndDrop();
        ByteBuffer other = ByteBuffer.allocateDirect(8);
        while (!parent.refersTo(null)) {
            System.gc();
            Thread.sleep(10);
            // A slice from index 0 needs no note.
            Slices.note(other, other.slice(), 0);
        }
    }

    private static WeakReference<ByteBuffer> sliceAndDrop() {
        ByteBuffer parent = ByteBuffer.allocateDirect(64);
        ByteBuffer slice = parent.slice(8, 56);
        Slices.note(parent, slice, 8);
        assertEquals(8, Slices.bytesBefore(slice));
        return new WeakReference<>(parent);
    }
}
