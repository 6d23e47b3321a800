package org.braidmpi.runtime.values;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Chain;
import org.braidmpi.datatype.pack.Rows;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Numbers in the program's memory: an array of any depth, an NIO buffer, a segment, or a {@link Part} of one. It is
 * bound again and again, so that nothing is allocated.
 */
public final class Memory {
    private static final long[] NO_BOUNDS = {};

    /** The length in each dimension, if there are several. */
    long[] shape = NO_BOUNDS;

    private @Nullable Object buffer;
    private long offset;
    private long count;
    private int kind;
    private int depth;
    private int look;
    private int sentLabel;
    private boolean readOnly;
    private @Nullable Rows rows;
    private @Nullable Chain framed;

    /** Returns false if the value is anything else, or has rows of different lengths. */
    public boolean bind(String name, @Nullable Object value) {
        int storage = Storage.kindOf(value);
        depth = 1;
        look = Label.ARRAY;
        readOnly = false;
        if (value != null && Storage.isArray(storage)) {
            return set(value, 0, lengthOf(storage, value), storage);
        } else if (value instanceof Buffer nio) {
            boolean little = nio instanceof ByteBuffer bytes && bytes.order() == ByteOrder.LITTLE_ENDIAN;
            look = little ? Label.LITTLE_ENDIAN_BYTES : Label.BUFFER;
            readOnly = nio.isReadOnly();
            int ofArray =
                    storage == Storage.BYTE_BUFFER ? Storage.BYTES : storage - Storage.CHAR_BUFFER + Storage.CHARS;
            return set(nio, (long) nio.position() << Storage.shift(storage), nio.remaining(), ofArray);
        } else if (value instanceof Part part) {
            return bindPart(name, part);
        } else if (value instanceof Object[] nested) {
            return depthOf(nested) > 0 && bindBox(nested, NO_BOUNDS, NO_BOUNDS);
        }
        return value != null && Segments.isSegment(value) && bindSegment(Segments.view(value));
    }

    /** As {@link #bind}, for memory that a call fills. Returns false for an array or a list of objects. */
    public boolean bindWritable(String name, @Nullable Object value) {
        if (!bind(name, value)) {
            requireSequence(name, value);
            return false;
        } else if (readOnly) {
            throw new MpiError(ErrorClass.BUFFER, name + " is read-only, but this call writes to it");
        }
        return true;
    }

    /** As {@link #bind}, but the only other thing that the value may be is an array or a list of objects. */
    public boolean bindOrSequence(String name, @Nullable Object value) {
        if (bind(name, value)) {
            return true;
        }
        requireSequence(name, value);
        return false;
    }

    private static void requireSequence(String name, @Nullable Object value) {
        if (value instanceof Object[] nested && depthOf(nested) > 0) {
            throw new MpiError(
                    ErrorClass.BUFFER,
                    name + " is " + Sequences.describe(value) + " with a null row, or with rows of different lengths");
        }
        Sequences.listOf(name, value);
    }

    /** Without reflection, which is slow until the JIT compiler has come. */
    public static int lengthOf(int kind, Object array) {
        return switch (kind) {
            case Storage.DOUBLES -> ((double[]) array).length;
            case Storage.BYTES -> ((byte[]) array).length;
            case Storage.INTS -> ((int[]) array).length;
            case Storage.LONGS -> ((long[]) array).length;
            case Storage.FLOATS -> ((float[]) array).length;
            default -> Array.getLength(array);
        };
    }

    private boolean set(Object storage, long at, long elements, int ofElements) {
        buffer = storage;
        offset = at;
        count = elements;
        kind = ofElements;
        return true;
    }

    private boolean bindSegment(Segments.View view) {
        look = Label.SEGMENT;
        readOnly = view.readOnly();
        return set(view.storage(), view.offset(), view.bytes() >> Storage.shift(view.kind()), view.kind());
    }

    private boolean bindPart(String name, Part part) {
        if (part.whole instanceof Object[] nested && depthOf(nested) > 0 && part.element == null) {
            if (part.from.length != part.to.length
                    || part.from.length > depthOf(nested)
                    || !bindBox(nested, part.from, part.to)) {
                throw part.outside(name, "or its rows differ in length");
            }
            depth = part.flat ? 1 : depth;
            return true;
        }
        if (!(Segments.isSegment(part.whole) ? bindSegment(part.view()) : bind(name, part.whole))) {
            return false;
        } else if (depth > 1) {
            throw new MpiError(ErrorClass.BUFFER, name + " is a slice of a box; slice the array itself");
        }
        if (part.element != null) {
            reinterpret(name, part.element);
        }
        count = part.lengthWithin(name, count);
        offset += part.start() << Storage.shift(kind);
        return true;
    }

    private void reinterpret(String name, Class<?> element) {
        int wanted = Label.kindOf(element);
        long bytes = bytes();
        if (look != Label.SEGMENT || wanted == Storage.NONE || bytes % (1 << Storage.shift(wanted)) != 0) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    name + " takes " + bytes + " bytes as " + element.getName()
                            + ", but that needs a MemorySegment that holds a whole number of such primitives");
        }
        kind = wanted;
        count = bytes >> Storage.shift(wanted);
    }

    /** 0 unless it is a nested array of primitives. */
    private static int depthOf(Object[] nested) {
        int dimensions = 0;
        Class<?> type = nested.getClass();
        for (; type.isArray(); type = type.getComponentType()) {
            dimensions++;
        }
        return type.isPrimitive() && dimensions <= Rows.MOST_DIMENSIONS ? dimensions : 0;
    }

    private boolean bindBox(Object[] nested, long[] from, long[] to) {
        depth = depthOf(nested);
        Class<?> element = nested.getClass();
        while (element.isArray()) {
            element = element.getComponentType();
        }
        if (rows == null) {
            rows = new Rows();
            shape = new long[Rows.MOST_DIMENSIONS];
        }
        if (!rows.bind(nested, depth, Label.kindOf(element), from, to)) {
            return false;
        }
        for (int d = 0; d < depth; d++) {
            shape[d] = rows.count(d);
        }
        return set(rows, 0, rows.elements(), Label.kindOf(element));
    }

    /** Lets go of the program's memory. */
    public void release() {
        buffer = null;
        if (rows != null) {
            rows.release();
        }
        if (framed != null) {
            framed.clear();
        }
    }

    /** The first {@code bytes} of the elements, after a shape of so many dimensions. */
    Chain framedBy(long[] ownShape, int dimensions, long bytes) {
        if (framed == null) {
            framed = new Chain();
        }
        return framed.clear().add(ownShape, 0, (long) dimensions * Long.BYTES).add(buffer, offset, bytes);
    }

    /** What a message of a nested array holds. */
    Chain framed() {
        return framedBy(shape, depth, bytes());
    }

    /** From now on it stands for all the bytes of a message: of the parcel, or with null of these numbers. */
    public void becomeMessage(@Nullable Parcel parcel) {
        sentLabel = parcel != null ? parcel.label() : label();
        if (parcel != null) {
            set(Objects.requireNonNull(parcel.buffer()), parcel.offset(), parcel.count(), parcel.kind());
        } else if (depth > 1) {
            Chain framedRows = framed();
            set(framedRows, 0, framedRows.length(), Storage.BYTES);
        }
    }

    /** The label of that message. */
    public int sentLabel() {
        return sentLabel;
    }

    public @Nullable Object buffer() {
        return buffer;
    }

    public long offset() {
        return offset;
    }

    /** Of primitives. */
    public long count() {
        return count;
    }

    public long bytes() {
        return count << Storage.shift(kind);
    }

    /** The length in the first dimension. */
    public long items() {
        return depth > 1 ? shape[0] : count;
    }

    /** The primitives in each of the {@link #items}. */
    public long itemSize() {
        long size = 1;
        for (int d = 1; d < depth; d++) {
            size *= shape[d];
        }
        return size;
    }

    public int kind() {
        return kind;
    }

    public Type type() {
        return Label.typeOf(kind);
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    public boolean isNested() {
        return depth > 1;
    }

    public int label() {
        return Label.of(kind, depth) | look;
    }

    /** Checks that this, which a call fills, suits the other in its type and holds so many elements. */
    public void requireRoom(String name, Memory other, long elements) {
        if (kind != other.kind) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    name + " is " + MpiError.withArticle(Label.typeName(label())) + ", but the data that is sent is "
                            + MpiError.withArticle(Label.typeName(other.label())));
        } else if (count < elements) {
            throw new MpiError(
                    ErrorClass.TRUNCATE, name + " has " + count + " elements, but the call needs " + elements);
        }
        for (int inner = 1; other.count > 0 && count > 0 && inner < Math.min(depth, other.depth); inner++) {
            if (shape[depth - inner] != other.shape[other.depth - inner]) {
                throw new MpiError(
                        ErrorClass.COUNT,
                        name + " has the shape " + Arrays.toString(Arrays.copyOf(shape, depth))
                                + ", but the data that is sent has "
                                + Arrays.toString(Arrays.copyOf(other.shape, other.depth)));
            }
        }
    }
}
