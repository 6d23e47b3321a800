package org.braidmpi.bench.worker;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import org.braidmpi.bench.worker.Traffic.Touch;

/**
 * Blocks of doubles, or of bytes where the size is no multiple of 8. Every element follows from the step, the sender, a
 * label and its place, so a stale or misplaced one is noticed. In untouched steps, writing and reading do nothing.
 */
public final class Payload {

    /** An array or a direct buffer. */
    public final Object data;

    /** The elements of one block. */
    public final int count;

    public final boolean isDoubles;
    private final Traffic traffic;

    Payload(Traffic traffic, int bytes, int blocks) {
        this.traffic = traffic;
        isDoubles = bytes % Double.BYTES == 0;
        count = isDoubles ? bytes / Double.BYTES : bytes;
        int length = Math.multiplyExact(count, blocks);
        if (traffic.direct) {
            data = isDoubles ? traffic.job.newDoubles(length) : traffic.job.newBytes(length);
        } else {
            data = isDoubles ? new double[length] : new byte[length];
        }
    }

    /** Call before sending. The label tells apart the blocks that this rank sends in one step. */
    public void write(int block, int label) {
        if (traffic.touch != Touch.NONE) {
            stamp(block * count, traffic.keyOf(traffic.rank, label));
        }
    }

    /** Call after receiving what {@code source} wrote with that label. */
    public void read(int block, int source, int label) {
        if (traffic.touch != Touch.NONE) {
            compare(block * count, traffic.keyOf(source, label), 1);
        }
    }

    /** Call after receiving the sum of what all ranks wrote with that label. */
    public void readSum(int label) {
        if (traffic.touch != Touch.NONE) {
            long sum = 0;
            for (int source = 0; source < traffic.ranks; source++) {
                sum += traffic.keyOf(source, label);
            }
            compare(0, sum, traffic.ranks);
        }
    }

    private int stride() {
        return traffic.stride(isDoubles ? Double.BYTES : 1);
    }

    private void stamp(int from, long key) {
        int stride = stride();
        if (data instanceof double[] doubles) {
            for (int i = 0; i < count; i += stride) {
                doubles[from + i] = (double) (key + i);
            }
        } else if (data instanceof DoubleBuffer doubles) {
            for (int i = 0; i < count; i += stride) {
                doubles.put(from + i, (double) (key + i));
            }
        } else if (data instanceof byte[] bytes) {
            for (int i = 0; i < count; i += stride) {
                bytes[from + i] = (byte) (key + i);
            }
        } else {
            for (int i = 0; i < count; i += stride) {
                ((ByteBuffer) data).put(from + i, (byte) (key + i));
            }
        }
    }

    private void compare(int from, long key, long slope) {
        int stride = stride();
        if (data instanceof double[] doubles) {
            for (int i = 0; i < count; i += stride) {
                traffic.expect(from + i, doubles[from + i], (double) (key + slope * i));
            }
        } else if (data instanceof DoubleBuffer doubles) {
            for (int i = 0; i < count; i += stride) {
                traffic.expect(from + i, doubles.get(from + i), (double) (key + slope * i));
            }
        } else {
            for (int i = 0; i < count; i += stride) {
                byte found = data instanceof byte[] bytes ? bytes[from + i] : ((ByteBuffer) data).get(from + i);
                traffic.expect(from + i, found, (byte) (key + slope * i));
            }
        }
    }
}
