package org.braidmpi.runtime.values;

import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.type.Type;

/**
 * The eight bits in which a message says what it holds. They travel with its envelope, and so cost nothing.
 *
 * <pre>
 * bit 7  6   5    3   2        0
 *    | look |  form  | primitive |
 * </pre>
 *
 * The form is one more than the depth: 1 for a single value, 2 for a row, and so on. Rows of rows start with their
 * length in each dimension, as longs.
 */
public final class Label {
    /** What the package {@code mpi} sends. */
    static final int NONE = 0;

    /** Records or serialized objects, which describe themselves; see {@link Packer}. */
    static final int DESCRIBED = 7 << 3;

    /** The look: what a row was at its sender, and so what a collective returns for it. */
    static final int ARRAY = 0;

    static final int BUFFER = 1 << 6;
    static final int LITTLE_ENDIAN_BYTES = 2 << 6;
    static final int SEGMENT = 3 << 6;

    private static final Class<?>[] ELEMENTS = {
        byte.class, boolean.class, char.class, short.class, int.class, long.class, float.class, double.class
    };

    private static final Type[] TYPES = {
        Type.SIGNED_BYTE, Type.BOOLEAN, Type.CHAR, Type.SHORT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE
    };

    private Label() {}

    /** @param kind the {@link Storage} kind of an array of the elements */
    public static int of(int kind, int depth) {
        return (depth + 1) << 3 | (kind - 1);
    }

    static int kind(int label) {
        return (label & 7) + 1;
    }

    static int depth(int label) {
        return (label >> 3 & 7) - 1;
    }

    static int look(int label) {
        return label & SEGMENT;
    }

    static int withLook(int label, int look) {
        return label & ~SEGMENT | look;
    }

    static long shapeBytes(int label) {
        return depth(label) > 1 ? (long) depth(label) * Long.BYTES : 0;
    }

    /** The numbers in a message of this length; bytes if it has no label, and -1 if it holds objects. */
    public static long elementsIn(int label, long bytes) {
        return label == DESCRIBED
                ? -1
                : label == NONE ? bytes : (bytes - shapeBytes(label)) >> Storage.shift(kind(label));
    }

    public static Type typeOf(int kind) {
        return TYPES[kind - 1];
    }

    static Class<?> elementOf(int kind) {
        return ELEMENTS[kind - 1];
    }

    /** {@link Storage#NONE} if the class is not a primitive. */
    static int kindOf(Class<?> element) {
        int kind = ELEMENTS.length;
        while (kind > 0 && ELEMENTS[kind - 1] != element) {
            kind--;
        }
        return kind;
    }

    /** For messages: "double[][]". */
    static String typeName(int label) {
        return elementOf(kind(label)).getName() + "[]".repeat(depth(label));
    }
}
