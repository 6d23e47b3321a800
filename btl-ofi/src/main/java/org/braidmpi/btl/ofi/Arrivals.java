package org.braidmpi.btl.ofi;

import java.util.HashMap;
import java.util.Map;
import org.braidmpi.datatype.memory.Region;

/**
 * Puts one peer's fragments back in order. An early one is copied, since its buffer may be needed for the missing one.
 */
final class Arrivals {
    private final int window;
    private final Map<Integer, byte[]> early = new HashMap<>();
    private int taken;

    Arrivals(int window) {
        this.window = window;
    }

    int window() {
        return window;
    }

    /** It wraps round. */
    int taken() {
        return taken;
    }

    /** Returns true, and counts the message as taken, if its turn has come. */
    boolean isNext(Region region, int offset, int length) {
        int sequence = region.getInt(offset + Header.SEQUENCE);
        if (sequence == taken) {
            taken++;
            return true;
        } else if (Integer.compareUnsigned(sequence - taken, window) < 0) {
            byte[] copy = new byte[length];
            region.bytes().get(offset, copy);
            early.put(sequence, copy);
        }
        return false;
    }

    /** Takes the next message if it came early, and returns its length. Otherwise it returns 0. */
    int copyNext(Region to) {
        byte[] next = early.isEmpty() ? null : early.remove(taken);
        if (next == null) {
            return 0;
        }
        taken++;
        to.bytes().put(0, next);
        return next.length;
    }
}
