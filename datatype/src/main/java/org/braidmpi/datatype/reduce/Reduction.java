package org.braidmpi.datatype.reduce;

import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.type.Primitive;
import org.braidmpi.datatype.type.ScalarWidths;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** An operation bound to the datatype that it works on. Immutable; a {@link Reducer} applies it to data. */
public final class Reduction {
    /** The likeliest first, because a type is found by a scan. */
    private static final Type[] TYPES = {
        Type.DOUBLE,
        Type.INT,
        Type.LONG,
        Type.FLOAT,
        Type.BYTE,
        Type.SIGNED_BYTE,
        Type.BOOLEAN,
        Type.SHORT,
        Type.CHAR,
        Type.DOUBLE_INT,
        Type.INT2,
        Type.FLOAT_INT,
        Type.LONG_INT,
        Type.SHORT_INT,
        Type.DOUBLE_COMPLEX,
        Type.FLOAT_COMPLEX,
        Type.DOUBLE2,
        Type.FLOAT2,
        Type.LONG2,
        Type.SHORT2,
        Type.PACKED
    };

    private static final @Nullable Reduction[][] PREDEFINED = tabulate();

    private final @Nullable Operator operator;
    private final @Nullable UserOperation user;
    private final Type type;
    private final boolean commutes;
    private final int laneKind;

    private Reduction(@Nullable Operator operator, @Nullable UserOperation user, Type type, boolean commutes) {
        this.operator = operator;
        this.user = user;
        this.type = type;
        this.commutes = commutes;
        if (operator == null || !commutes || type.form() == Type.Form.PAIR) {
            laneKind = Storage.NONE;
        } else {
            laneKind = type.first() == Primitive.BOOLEAN
                    ? Storage.BYTES
                    : type.first().arrayKind();
        }
    }

    /**
     * A predefined operation, found without allocation. To apply one to a derived type, as an accumulate does, pass the
     * type that it is {@link Type#madeOf made of}.
     *
     * @throws MpiError of class OP if MPI does not define the operation on the type
     */
    public static Reduction of(Operator operator, Type type) {
        for (int i = 0; i < TYPES.length; i++) {
            if (TYPES[i] == type) {
                Reduction found = PREDEFINED[i][operator.ordinal()];
                if (found != null) {
                    return found;
                }
            }
        }
        throw undefined(operator, type);
    }

    /** A user's operation on any type. */
    public static Reduction of(UserOperation operation, boolean commutes, Type type) {
        return new Reduction(null, operation, type, commutes);
    }

    /** Null for a user's operation. */
    public @Nullable Operator operator() {
        return operator;
    }

    public Type type() {
        return type;
    }

    public boolean commutes() {
        return commutes;
    }

    /** Whether it does arithmetic on values of several bytes. A bitwise operation is the same in either order. */
    public boolean dependsOnByteOrder() {
        return operator == null
                ? !new ScalarWidths(type).areBytes()
                : commutes
                        && type.size() > 1
                        && operator != Operator.BAND
                        && operator != Operator.BOR
                        && operator != Operator.BXOR;
    }

    /** Checks that this can tell which numbers a buffer holds; {@code name} is the argument's. */
    public void checkOrder(String name, @Nullable Object buffer) {
        if (BufferCheck.isInOtherOrder(buffer) && dependsOnByteOrder()) {
            throw BufferCheck.ambiguousOrder(name, this);
        }
    }

    /** Data may be cut only at multiples of this many packed bytes. */
    public long itemBytes() {
        return type.size();
    }

    /** Whether {@link #combineBits} applies: a predefined operation on one of Java's primitive types. */
    public boolean isScalar() {
        return operator != null && type.form() == Type.Form.SCALAR;
    }

    /** Combines two values given as their raw bits. Bits above the type's width mean nothing, here or in the result. */
    public long combineBits(long in, long inOut) {
        Operator op = Objects.requireNonNull(operator);
        return switch (laneKind) {
            case Storage.DOUBLES ->
                Double.doubleToRawLongBits(
                        FloatingKernels.apply(op, Double.longBitsToDouble(in), Double.longBitsToDouble(inOut)));
            case Storage.FLOATS ->
                Float.floatToRawIntBits(
                        FloatingKernels.apply(op, Float.intBitsToFloat((int) in), Float.intBitsToFloat((int) inOut)));
            case Storage.NONE -> op == Operator.REPLACE ? in : inOut;
            default -> IntegerKernels.apply(op, widen(in), widen(inOut));
        };
    }

    /** {@link Reducer#fold} on raw bits, in the same order. It overwrites the values. */
    public long foldBits(long[] values, int paired) {
        int count = values.length - paired;
        for (int i = 0; paired > 0 && i < count; i++) {
            values[i] = i < paired ? combineBits(values[2 * i], values[2 * i + 1]) : values[i + paired];
        }
        for (int distance = 1; distance < count; distance *= 2) {
            for (int i = 0; i + distance < count; i += 2 * distance) {
                values[i] = combineBits(values[i], values[i + distance]);
            }
        }
        return values[0];
    }

    private long widen(long bits) {
        return switch (laneKind) {
            case Storage.LONGS -> bits;
            case Storage.INTS -> (int) bits;
            case Storage.SHORTS -> (short) bits;
            case Storage.CHARS -> (char) bits;
            default -> (byte) bits & byteMask();
        };
    }

    private int byteMask() {
        return type == Type.SIGNED_BYTE ? -1 : 0xff;
    }

    /** The {@link Storage} kind of the arrays that {@link #applyToLanes} takes, or NONE if it has no such loop. */
    int laneKind() {
        return laneKind;
    }

    @Nullable
    UserOperation user() {
        return user;
    }

    void applyToLanes(Object in, Object inOut, int from, int to) {
        Operator op = Objects.requireNonNull(operator);
        if (op == Operator.PROD && type.form() == Type.Form.COMPLEX) {
            if (laneKind == Storage.DOUBLES) {
                FloatingKernels.multiplyComplex((double[]) in, (double[]) inOut, from, to);
            } else {
                FloatingKernels.multiplyComplex((float[]) in, (float[]) inOut, from, to);
            }
            return;
        }
        switch (laneKind) {
            case Storage.DOUBLES -> FloatingKernels.apply(op, (double[]) in, (double[]) inOut, from, to);
            case Storage.FLOATS -> FloatingKernels.apply(op, (float[]) in, (float[]) inOut, from, to);
            case Storage.INTS -> IntegerKernels.apply(op, (int[]) in, (int[]) inOut, from, to);
            case Storage.LONGS -> IntegerKernels.apply(op, (long[]) in, (long[]) inOut, from, to);
            case Storage.SHORTS -> IntegerKernels.apply(op, (short[]) in, (short[]) inOut, from, to);
            case Storage.CHARS -> IntegerKernels.apply(op, (char[]) in, (char[]) inOut, from, to);
            default -> IntegerKernels.apply(op, byteMask(), (byte[]) in, (byte[]) inOut, from, to);
        }
    }

    @Override
    public String toString() {
        return (operator == null ? "a user's operation" : operator.name()) + " on " + type;
    }

    private static @Nullable Reduction[][] tabulate() {
        Operator[] operators = Operator.values();
        @Nullable Reduction[][] table = new Reduction[TYPES.length][operators.length];
        for (int i = 0; i < TYPES.length; i++) {
            for (Operator operator : operators) {
                if (operator.accepts(TYPES[i])) {
                    boolean commutes = operator != Operator.REPLACE && operator != Operator.NO_OP;
                    table[i][operator.ordinal()] = new Reduction(operator, null, TYPES[i], commutes);
                }
            }
        }
        return table;
    }

    private static MpiError undefined(Operator operator, Type type) {
        String advice = type.isPredefined()
                ? "it works on " + operator.domain()
                : "a derived type needs an operation of the user's own";
        return new MpiError(
                ErrorClass.OP, "op is " + operator + ", which is not defined for the type " + type + ": " + advice);
    }
}
