package org.braidmpi.core.datatype;

import org.jspecify.annotations.Nullable;

/** An immutable datatype. Every size, bound and displacement is in bytes. */
public final class Type {
    /** What the items of a type mean. */
    public enum Form {
        SCALAR,
        PACKED,
        /** A real and an imaginary part. */
        COMPLEX,
        /** A value and an index, for MINLOC and MAXLOC. Packed, the index follows the value with no padding. */
        PAIR,
        DERIVED
    }

    public static final Type BYTE = scalar("BYTE", Primitive.BYTE);
    /** As {@link #BYTE}, but signed in comparisons. */
    public static final Type SIGNED_BYTE = scalar("SIGNED_BYTE", Primitive.BYTE);

    public static final Type BOOLEAN = scalar("BOOLEAN", Primitive.BOOLEAN);
    public static final Type CHAR = scalar("CHAR", Primitive.CHAR);
    public static final Type SHORT = scalar("SHORT", Primitive.SHORT);
    public static final Type INT = scalar("INT", Primitive.INT);
    public static final Type LONG = scalar("LONG", Primitive.LONG);
    public static final Type FLOAT = scalar("FLOAT", Primitive.FLOAT);
    public static final Type DOUBLE = scalar("DOUBLE", Primitive.DOUBLE);
    public static final Type PACKED = new Type("PACKED", Form.PACKED, Primitive.BYTE, Primitive.BYTE, null);
    public static final Type FLOAT_COMPLEX = twice("FLOAT_COMPLEX", Form.COMPLEX, Primitive.FLOAT);
    public static final Type DOUBLE_COMPLEX = twice("DOUBLE_COMPLEX", Form.COMPLEX, Primitive.DOUBLE);
    public static final Type INT2 = withIntIndex("INT2", Primitive.INT);
    public static final Type SHORT_INT = withIntIndex("SHORT_INT", Primitive.SHORT);
    public static final Type LONG_INT = withIntIndex("LONG_INT", Primitive.LONG);
    public static final Type FLOAT_INT = withIntIndex("FLOAT_INT", Primitive.FLOAT);
    public static final Type DOUBLE_INT = withIntIndex("DOUBLE_INT", Primitive.DOUBLE);
    public static final Type SHORT2 = twice("SHORT2", Form.PAIR, Primitive.SHORT);
    public static final Type LONG2 = twice("LONG2", Form.PAIR, Primitive.LONG);
    public static final Type FLOAT2 = twice("FLOAT2", Form.PAIR, Primitive.FLOAT);
    public static final Type DOUBLE2 = twice("DOUBLE2", Form.PAIR, Primitive.DOUBLE);

    private final String name;
    private final Form form;
    private final Primitive base;
    private final Primitive first;
    private final Primitive second;
    private final int arrayKinds;
    private final long size;
    private final long extent;
    private final long trueUb;

    private Type(String name, Form form, Primitive base, Primitive first, @Nullable Primitive second) {
        this.name = name;
        this.form = form;
        this.base = base;
        this.first = first;
        this.second = second == null ? first : second;
        this.arrayKinds = 1 << base.arrayKind() | (first == second ? 1 << first.arrayKind() : 0);
        this.size = (long) first.width() + (second == null ? 0 : second.width());
        int widest = Math.max(first.width(), this.second.width());
        this.extent = second == null ? size : 2L * widest;
        this.trueUb = second == null ? size : widest + second.width();
    }

    private static Type scalar(String name, Primitive primitive) {
        return new Type(name, Form.SCALAR, primitive, primitive, null);
    }

    private static Type twice(String name, Form form, Primitive primitive) {
        return new Type(name, form, primitive, primitive, primitive);
    }

    private static Type withIntIndex(String name, Primitive value) {
        return new Type(name, Form.PAIR, Primitive.BYTE, value, Primitive.INT);
    }

    public Form form() {
        return form;
    }

    public boolean isPredefined() {
        return form != Form.DERIVED;
    }

    /** The one predefined type of which this is made, which is itself if it is predefined; null if there are more. */
    public @Nullable Type madeOf() {
        return this;
    }

    /** Of a predefined type: the scalar itself, the real part, or a pair's value. */
    public Primitive first() {
        return first;
    }

    /** Of a predefined type: the imaginary part, or a pair's index. */
    public Primitive second() {
        return second;
    }

    /** The element type of the arrays that hold this type. */
    public Primitive base() {
        return base;
    }

    public boolean fitsArray(int kind) {
        return (arrayKinds >>> kind & 1) != 0;
    }

    /** The packed bytes of one item. */
    public long size() {
        return size;
    }

    /** The distance from one item to the next. */
    public long extent() {
        return extent;
    }

    public long lb() {
        return 0;
    }

    public long ub() {
        return extent;
    }

    /** The lowest byte that one item touches. */
    public long trueLb() {
        return 0;
    }

    /** The distance from the lowest byte that one item touches to just past the highest. */
    public long trueExtent() {
        return trueUb;
    }

    /** Whether any number of items is one run of bytes, in packing order, that starts at {@link #trueLb()}. */
    public boolean isContiguous() {
        return size == extent;
    }

    /** The lowest byte that {@code count} items touch, for a positive count. */
    public long lowestByte(long count) {
        return 0;
    }

    /** One past the highest byte that {@code count} items touch, for a positive count. */
    public long highestByte(long count) {
        return (count - 1) * extent + trueUb;
    }

    @Override
    public String toString() {
        return name;
    }
}
