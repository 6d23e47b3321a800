package org.braidmpi.core.datatype;

/** An immutable datatype. Every size, bound and displacement is in bytes. */
public final class Type {
    public static final Type BYTE = new Type(Primitive.BYTE);
    public static final Type BOOLEAN = new Type(Primitive.BOOLEAN);
    public static final Type CHAR = new Type(Primitive.CHAR);
    public static final Type SHORT = new Type(Primitive.SHORT);
    public static final Type INT = new Type(Primitive.INT);
    public static final Type LONG = new Type(Primitive.LONG);
    public static final Type FLOAT = new Type(Primitive.FLOAT);
    public static final Type DOUBLE = new Type(Primitive.DOUBLE);

    private final Primitive base;
    private final int arrayKind;
    private final long size;

    private Type(Primitive base) {
        this.base = base;
        this.arrayKind = base.arrayKind();
        this.size = base.width();
    }

    /** The element type of the arrays that hold this type. */
    public Primitive base() {
        return base;
    }

    public boolean fitsArray(int kind) {
        return kind == arrayKind;
    }

    /** The packed bytes of one item. */
    public long size() {
        return size;
    }

    /** The distance from one item to the next. */
    public long extent() {
        return size;
    }

    /** Whether any number of items is one run of bytes, in packing order. */
    public boolean isContiguous() {
        return true;
    }

    /** The lowest byte that {@code count} items touch, for a positive count. */
    public long lowestByte(long count) {
        return 0;
    }

    /** One past the highest byte that {@code count} items touch, for a positive count. */
    public long highestByte(long count) {
        return count * size;
    }

    @Override
    public String toString() {
        return base.name();
    }
}
