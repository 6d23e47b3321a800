package org.braidmpi.runtime.survival;

import java.util.BitSet;
import java.util.function.IntConsumer;

/**
 * One member's part in spreading the news of a revocation. Each that hears it tells those 1, 2, 4 and so on places
 * after it, which is quick. It also sees to it that the next one who can pass the news on has it, so the ring stays
 * whole whoever dies, the revoker included.
 */
final class Revocation {
    private final int size;
    private final int self;
    private final IntConsumer tell;
    private final BitSet told = new BitSet();

    /** Those that will pass nothing on: the dead, and those that do not have the communicator. */
    private final BitSet out = new BitSet();

    Revocation(int size, int self, BitSet dead, IntConsumer tell) {
        this.size = size;
        this.self = self;
        this.tell = tell;
        out.or(dead);
        told.set(self);
    }

    void spread() {
        for (int distance = 1; distance < size; distance *= 2) {
            tellOnce((self + distance) % size);
        }
        tellNext();
    }

    void onOut(int member) {
        out.set(member);
        tellNext();
    }

    private void tellNext() {
        int next = out.nextClearBit(self + 1);
        tellOnce(next < size ? next : out.nextClearBit(0));
    }

    private void tellOnce(int member) {
        if (!told.get(member) && !out.get(member)) {
            told.set(member);
            tell.accept(member);
        }
    }
}
