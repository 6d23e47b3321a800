package org.braidmpi.datatype.type;

import org.braidmpi.datatype.memory.Storage;
import org.jspecify.annotations.Nullable;

/**
 * An immutable datatype. Every size, bound and displacement is in bytes. {@link Types} derives new ones, and
 * {@link Runs} walks their bytes.
 */
public final class Type {
    /** What the items of a type mean. */
    public enum Form {
        SCALAR,
        PACKED,
        /** A real and an imaginary part. */
        COMPLEX,
        /** A value and an index, for MINLOC and MAXLOC. Packed, the index follows the value with no padding. */
        PAIR,
        /** A bound with no data. */
        MARKER,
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
    public static final Type PACKED = single("PACKED", Form.PACKED, Primitive.BYTE);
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
    /** As a member of a struct, sets its lower bound. */
    public static final Type LB = marker("LB", new Bounds(0, 0, true, false, 1));
    /** As a member of a struct, sets its upper bound. */
    public static final Type UB = marker("UB", new Bounds(0, 0, false, true, 1));

    private final String name;
    private final Form form;
    private final Content content;
    private final Bounds bounds;
    private final Layout layout;
    private final long firstByte;
    private final @Nullable Type madeOf;

    // Every message reads these, so they are kept one load away.
    private final int arrayKinds;
    private final long size;
    private final long extent;
    private final long trueLb;
    private final long trueUb;
    private final long maxCount;
    private final boolean contiguous;

    private volatile byte @Nullable [] wireForm;

    /**
     * Where items begin and end. A marked bound was set by the user, and wins over the data's in every type made from
     * this one.
     */
    record Bounds(long lb, long ub, boolean lbMarked, boolean ubMarked, int alignment) {}

    /** What the bytes are. {@code arrayKinds} has a bit for each kind of array that can hold them. */
    record Content(Primitive base, Primitive first, Primitive second, int arrayKinds, ElementWidths signature) {}

    /** {@code firstByte} is the displacement of the first byte in packing order, where the layout starts. */
    Type(String name, Form form, Content content, @Nullable Type madeOf, Bounds bounds, Layout layout, long firstByte) {
        this.name = name;
        this.form = form;
        this.content = content;
        this.madeOf = madeOf;
        this.bounds = bounds;
        this.layout = layout;
        this.firstByte = layout.size == 0 ? 0 : firstByte;
        arrayKinds = content.arrayKinds();
        size = layout.size;
        extent = SizeArithmetic.sum(bounds.ub(), -bounds.lb());
        trueLb = SizeArithmetic.sum(this.firstByte, layout.low);
        trueUb = SizeArithmetic.sum(this.firstByte, layout.high);
        maxCount = SizeArithmetic.MOST / Math.max(1, Math.max(size, Math.abs(extent)));
        contiguous = size == 0 || (layout.isRun() && size == extent && trueLb == 0);
    }

    private static Type scalar(String name, Primitive primitive) {
        return single(name, Form.SCALAR, primitive);
    }

    private static Type single(String name, Form form, Primitive primitive) {
        return dense(name, form, primitive, 1, ElementWidths.scalar(primitive.width()));
    }

    private static Type twice(String name, Form form, Primitive primitive) {
        int width = primitive.width();
        return dense(
                name,
                form,
                primitive,
                2,
                form == Form.COMPLEX ? ElementWidths.complex(width) : ElementWidths.scalar(width));
    }

    private static Type dense(String name, Form form, Primitive primitive, long scalars, ElementWidths signature) {
        long size = scalars * primitive.width();
        Content content = new Content(primitive, primitive, primitive, 1 << primitive.arrayKind(), signature);
        return new Type(
                name, form, content, null, new Bounds(0, size, false, false, primitive.width()), Layout.run(size), 0);
    }

    /** Laid out as C lays out a struct of the value and an int. */
    private static Type withIntIndex(String name, Primitive value) {
        int width = value.width();
        int slot = Math.max(width, Integer.BYTES);
        LayoutBuilder layout = new LayoutBuilder();
        layout.addRun(0, width);
        layout.addRun(slot, Integer.BYTES);
        ElementWidths.Builder signature = new ElementWidths.Builder();
        signature.add(ElementWidths.scalar(width), width);
        signature.add(ElementWidths.scalar(Integer.BYTES), Integer.BYTES);
        int arrayKinds = 1 << Storage.BYTES | (value == Primitive.INT ? 1 << Storage.INTS : 0);
        Content content = new Content(Primitive.BYTE, value, Primitive.INT, arrayKinds, signature.build());
        return new Type(
                name, Form.PAIR, content, null, new Bounds(0, 2L * slot, false, false, slot), layout.build(), 0);
    }

    private static Type marker(String name, Bounds bounds) {
        Content content = new Content(Primitive.BYTE, Primitive.BYTE, Primitive.BYTE, -1, ElementWidths.scalar(1));
        return new Type(name, Form.MARKER, content, null, bounds, Layout.run(0), 0);
    }

    public Form form() {
        return form;
    }

    public boolean isPredefined() {
        return form != Form.DERIVED;
    }

    /** The one predefined type of which this is made, which is itself if it is predefined; null if there are more. */
    public @Nullable Type madeOf() {
        return isPredefined() ? this : madeOf;
    }

    /** Of a predefined type: the scalar itself, the real part, or a pair's value. */
    public Primitive first() {
        return content.first();
    }

    /** Of a predefined type: the imaginary part, or a pair's index. */
    public Primitive second() {
        return content.second();
    }

    /** The element type of the arrays that hold this type. It is BYTE for a struct and for a pair with an int index. */
    public Primitive base() {
        return content.base();
    }

    /** Whether an array of this {@link Storage} kind can hold the type: one of its base, or of its only primitive. */
    public boolean fitsArray(int kind) {
        return (arrayKinds >>> kind & 1) != 0;
    }

    /** The packed bytes of one item. */
    public long size() {
        return size;
    }

    /** The distance from one item to the next, which may be zero or negative. */
    public long extent() {
        return extent;
    }

    public long lb() {
        return bounds.lb();
    }

    public long ub() {
        return bounds.ub();
    }

    /** The lowest byte that one item touches. */
    public long trueLb() {
        return trueLb;
    }

    /** The distance from the lowest byte that one item touches to just past the highest. */
    public long trueExtent() {
        return trueUb - trueLb;
    }

    /** Whether any number of items is one run of bytes, in packing order, from displacement 0. */
    public boolean isContiguous() {
        return contiguous;
    }

    /** Whether {@code count} items are one run of bytes, in packing order, from {@link #trueLb()}. */
    public boolean isOneRun(long count) {
        return count == 0 || size == 0 || (layout.isRun() && (count == 1 || size == extent));
    }

    /** Whether each packed byte of {@code count} items lies above the one before it. */
    public boolean isAscending(long count) {
        return layout.ascending && (count <= 1 || extent >= trueUb - trueLb);
    }

    /** The most items whose size and span can be computed without overflow. */
    public long maxCount() {
        return maxCount;
    }

    /** The lowest byte that {@code count} items touch, for a count from 1 to {@link #maxCount()}. */
    public long lowestByte(long count) {
        return extent >= 0 ? trueLb : trueLb + (count - 1) * extent;
    }

    /** One past the highest byte that {@code count} items touch, for a count from 1 to {@link #maxCount()}. */
    public long highestByte(long count) {
        return extent >= 0 ? trueUb + (count - 1) * extent : trueUb;
    }

    /**
     * The basic elements in the first {@code bytes} of a message, or -1 if they end inside one. A pair is two elements,
     * and a complex number is one.
     */
    public long elementsIn(long bytes) {
        return size == 0 ? 0 : content.signature().elementsIn(bytes);
    }

    /** The packed bytes of the first {@code elements} basic elements of a message. */
    public long bytesOfElements(long elements) {
        return size == 0 ? 0 : content.signature().bytesOf(elements);
    }

    Content content() {
        return content;
    }

    Bounds bounds() {
        return bounds;
    }

    Layout layout() {
        return layout;
    }

    long firstByte() {
        return firstByte;
    }

    byte @Nullable [] wireForm() {
        return wireForm;
    }

    void rememberWireForm(byte[] encoded) {
        wireForm = encoded;
    }

    @Override
    public String toString() {
        return madeOf == null ? name : name + " of " + madeOf.name;
    }
}
