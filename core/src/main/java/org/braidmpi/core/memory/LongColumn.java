package org.braidmpi.core.memory;

import java.nio.DoubleBuffer;

/**
 * Copies a long column of an array of doubles, the commonest strided message, by way of a small array. A loop between
 * two arrays is twice as fast as one that goes through a buffer's checks, and a bulk copy fetches a transport's memory
 * from another core far better than single moves do.
 */
final class LongColumn {
    /** Below this, the extra copy costs more than it saves. */
    static final int FEWEST_ELEMENTS = 32;

    private static final int STAGE_ELEMENTS = 512;
    private static final ThreadLocal<double[]> STAGE = ThreadLocal.withInitial(() -> new double[STAGE_ELEMENTS]);

    private LongColumn() {}

    /** {@code slot} counts doubles. */
    static void copy(boolean packing, double[] array, int index, int stride, DoubleBuffer packed, int slot, int count) {
        double[] stage = STAGE.get();
        for (int done = 0; done < count; done += STAGE_ELEMENTS) {
            int step = Math.min(STAGE_ELEMENTS, count - done);
            if (packing) {
                gather(array, index + done * stride, stride, stage, step);
                packed.put(slot + done, stage, 0, step);
            } else {
                packed.get(slot + done, stage, 0, step);
                scatter(array, index + done * stride, stride, stage, step);
            }
        }
    }

    private static void gather(double[] array, int index, int stride, double[] stage, int count) {
        for (int i = 0, at = index; i < count; i++, at += stride) {
            stage[i] = array[at];
        }
    }

    private static void scatter(double[] array, int index, int stride, double[] stage, int count) {
        for (int i = 0, at = index; i < count; i++, at += stride) {
            array[at] = stage[i];
        }
    }
}
