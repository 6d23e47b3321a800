package org.braidmpi.datatype.type;

import org.jspecify.annotations.Nullable;

/**
 * What a message is made of, in 40 bits, so that a receiver can check it: the one primitive type, if there is only one,
 * and the widths of the first elements. Zero matches anything.
 */
public final class TypeStamp {
    private static final int MIXED = 0xff;
    private static final int ELEMENTS = 16;

    private TypeStamp() {}

    /** For the first {@code bytes} of a stream of this type. */
    @SuppressWarnings("ReferenceEquality")
    public static long of(@Nullable Type type, long bytes) {
        if (type == null || type.size() == 0 || bytes == 0 || type.madeOf() == Type.PACKED) {
            return 0;
        }
        Type element = type.madeOf();
        if (element != null && (element.form() == Type.Form.SCALAR || element.first() == element.second())) {
            return element.first().ordinal() + 1 | widths(type, bytes) << Byte.SIZE;
        }
        return MIXED | widths(type, bytes) << Byte.SIZE;
    }

    private static long widths(Type type, long bytes) {
        ScalarWidths scalars = new ScalarWidths(type);
        long widths = 0;
        long offset = 0;
        for (int i = 0; i < ELEMENTS && offset < bytes; i++) {
            long next = scalars.ceiling(offset + 1);
            widths = widths << 2 | Long.numberOfTrailingZeros(next - offset);
            offset = next;
        }
        return widths;
    }

    /** For two stamps of the same number of bytes. */
    public static boolean conflict(long stamp, long other) {
        if (stamp == 0 || other == 0) {
            return false;
        }
        return (stamp & MIXED) == MIXED || (other & MIXED) == MIXED
                ? stamp >>> Byte.SIZE != other >>> Byte.SIZE
                : (stamp & MIXED) != (other & MIXED);
    }

    public static String describe(long stamp) {
        int code = (int) stamp & MIXED;
        return code >= 1 && code <= Primitive.values().length ? Primitive.values()[code - 1].name() : "a struct";
    }
}
