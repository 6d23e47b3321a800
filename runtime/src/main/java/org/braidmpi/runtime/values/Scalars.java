package org.braidmpi.runtime.values;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Boxed primitives, which travel as arrays of one element. */
final class Scalars {
    private Scalars() {}

    /** Null if the value is not a boxed primitive. */
    static @Nullable Object cellOf(@Nullable Object value) {
        if (value instanceof Double number) {
            return new double[] {number};
        } else if (value instanceof Long number) {
            return new long[] {number};
        } else if (value instanceof Integer number) {
            return new int[] {number};
        } else if (value instanceof Boolean flag) {
            return new boolean[] {flag};
        } else if (value instanceof Float number) {
            return new float[] {number};
        } else if (value instanceof Short number) {
            return new short[] {number};
        } else if (value instanceof Byte number) {
            return new byte[] {number};
        }
        return value instanceof Character letter ? new char[] {letter} : null;
    }

    static Object valueIn(Object cell) {
        if (cell instanceof double[] doubles) {
            return doubles[0];
        } else if (cell instanceof long[] longs) {
            return longs[0];
        }
        return cell instanceof int[] ints ? (Object) ints[0] : Array.get(cell, 0);
    }

    /** The box of a primitive class, and any other class itself. */
    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    static Class<?> unboxed(Class<?> type) {
        return MethodType.methodType(type).unwrap().returnType();
    }
}
