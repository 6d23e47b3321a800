package org.braidmpi.core.reduce;

import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.memory.Storage;

/**
 * Sums of 8-byte numbers that all lie outside the heap. The loop is not vectorised, but its one pass beats the three
 * copies that a vectorised one would need. Narrower numbers gain nothing from it.
 */
final class RegionSums {
    /** Elements in one loop, which a collection cannot interrupt. */
    private static final int STEP = 4 << 10;

    private RegionSums() {}

    /** Returns false, having done nothing, if the reduction or an operand is of another kind. */
    static boolean apply(Reduction reduction, Operand left, Operand right, Operand out, long bytes) {
        int kind = reduction.laneKind();
        Region a = left.alignedRegion();
        Region b = right.alignedRegion();
        Region sums = out.alignedRegion();
        if (a == null
                || b == null
                || sums == null
                || reduction.operator() != Operator.SUM
                || (kind != Storage.DOUBLES && kind != Storage.LONGS)) {
            return false;
        }
        int count = (int) (bytes / Long.BYTES);
        for (int done = 0; done < count; done += STEP) {
            int i = left.longIndex() + done;
            int j = right.longIndex() + done;
            int k = out.longIndex() + done;
            if (kind == Storage.DOUBLES) {
                add(a.doubles(), i, b.doubles(), j, sums.doubles(), k, Math.min(STEP, count - done));
            } else {
                add(a.longs(), i, b.longs(), j, sums.longs(), k, Math.min(STEP, count - done));
            }
        }
        return true;
    }

    private static void add(DoubleBuffer a, int i, DoubleBuffer b, int j, DoubleBuffer sums, int k, int count) {
        for (int n = 0; n < count; n++) {
            sums.put(k + n, a.get(i + n) + b.get(j + n));
        }
    }

    private static void add(LongBuffer a, int i, LongBuffer b, int j, LongBuffer sums, int k, int count) {
        for (int n = 0; n < count; n++) {
            sums.put(k + n, a.get(i + n) + b.get(j + n));
        }
    }
}
