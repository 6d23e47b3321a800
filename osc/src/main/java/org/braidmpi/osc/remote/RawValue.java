package org.braidmpi.osc.remote;

import org.braidmpi.datatype.memory.Region;

/** One value of 1, 2, 4 or 8 bytes, as the raw bits in a long. Equal bytes give equal longs. */
public final class RawValue {
    private RawValue() {}

    public static long get(Region memory, int offset, int width) {
        return switch (width) {
            case Long.BYTES -> memory.getLong(offset);
            case Integer.BYTES -> memory.getInt(offset);
            case Short.BYTES -> memory.bytes().getShort(offset);
            default -> memory.bytes().get(offset);
        };
    }

    public static void put(Region memory, int offset, int width, long bits) {
        switch (width) {
            case Long.BYTES -> memory.putLong(offset, bits);
            case Integer.BYTES -> memory.putInt(offset, (int) bits);
            case Short.BYTES -> memory.bytes().putShort(offset, (short) bits);
            default -> memory.bytes().put(offset, (byte) bits);
        }
    }
}
