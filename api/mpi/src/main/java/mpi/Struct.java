package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.jspecify.annotations.Nullable;

/**
 * Describes a record of mixed fields, which lies in a {@code byte[]} or a {@code ByteBuffer}. A subclass adds its
 * fields in initialisers, keeps the byte offsets that come back, and gives a subclass of {@link Data} that uses them:
 *
 * <pre>{@code
 * class Particle extends Struct {
 *     final int mass = addDouble(), id = addInt();
 *
 *     protected Data newData() { return new Data(); }
 *
 *     class Data extends Struct.Data {
 *         double mass() { return getDouble(mass); }
 *     }
 * }
 * }</pre>
 *
 * Fields follow each other with no padding, and the extent is rounded up to the widest element among them. The first
 * use of the layout fixes it: adding a field after that throws an {@link AssertionError}.
 */
@SuppressWarnings("TypeParameterUnusedInFormals")
public abstract class Struct {
    private static final ByteBuffer NO_MEMORY = ByteBuffer.allocate(0);

    private final List<Field> fields = new ArrayList<>();
    private int nextOffset;
    private volatile @Nullable Fixed fixed;

    private record Field(int offset, int length, Type type) {}

    private record Fixed(Type type, Datatype handle) {}

    /** A record with no fields yet. */
    public Struct() {}

    /** A new, unbound view of the subclass's own kind. */
    protected abstract Data newData();

    /** The bytes from one record to the next. */
    public final int getExtent() throws MPIException {
        return extent();
    }

    /** The committed datatype of one record. */
    public final Datatype getType() throws MPIException {
        return fix().handle();
    }

    /** A view of the first record of a buffer, in the buffer's byte order. */
    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** A view of record {@code index} of a buffer, in the buffer's byte order. */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return view(buffer.limit() == buffer.capacity() ? buffer : whole(buffer), Math.multiplyExact(index, extent()));
    }

    /** A view of the first record of an array, in native byte order. */
    public final <T extends Data> T getData(byte[] array) throws MPIException {
        return getData(array, 0);
    }

    /** A view of record {@code index} of an array, in native byte order. */
    public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
        return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
    }

    /**
     * Leaves a gap, so that the next field starts at a byte offset, and returns this struct.
     *
     * @throws IllegalArgumentException if the offset lies before the end of the last field
     */
    public final Struct setOffset(int offset) {
        requireUnfixed();
        if (offset < nextOffset) {
            throw new IllegalArgumentException("offset is " + offset + ", but the fields so far end at " + nextOffset);
        }
        nextOffset = offset;
        return this;
    }

    /** Adds one byte, and returns its offset. */
    public final int addByte() {
        return addByte(1);
    }

    /** Adds an array of bytes, and returns its offset. */
    public final int addByte(int length) {
        return add(Type.BYTE, length);
    }

    /** Adds one char, and returns its offset. */
    public final int addChar() {
        return addChar(1);
    }

    /** Adds an array of chars, and returns its offset. */
    public final int addChar(int length) {
        return add(Type.CHAR, length);
    }

    /** Adds one short, and returns its offset. */
    public final int addShort() {
        return addShort(1);
    }

    /** Adds an array of shorts, and returns its offset. */
    public final int addShort(int length) {
        return add(Type.SHORT, length);
    }

    /** Adds one int, and returns its offset. */
    public final int addInt() {
        return addInt(1);
    }

    /** Adds an array of ints, and returns its offset. */
    public final int addInt(int length) {
        return add(Type.INT, length);
    }

    /** Adds one long, and returns its offset. */
    public final int addLong() {
        return addLong(1);
    }

    /** Adds an array of longs, and returns its offset. */
    public final int addLong(int length) {
        return add(Type.LONG, length);
    }

    /** Adds one float, and returns its offset. */
    public final int addFloat() {
        return addFloat(1);
    }

    /** Adds an array of floats, and returns its offset. */
    public final int addFloat(int length) {
        return add(Type.FLOAT, length);
    }

    /** Adds one double, and returns its offset. */
    public final int addDouble() {
        return addDouble(1);
    }

    /** Adds an array of doubles, and returns its offset. */
    public final int addDouble(int length) {
        return add(Type.DOUBLE, length);
    }

    /** Adds a nested record, and returns its offset. */
    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    /** Adds an array of nested records, and returns its offset. */
    public final int addStruct(Struct struct, int length) throws MPIException {
        return add(struct.fix().type(), length);
    }

    /** Adds one item of any datatype, and returns its offset. */
    public final int addData(Datatype type) throws MPIException {
        return addData(type, 1);
    }

    /** Adds an array of items of any datatype, and returns its offset. */
    public final int addData(Datatype type, int length) throws MPIException {
        return add(Datatype.defined("addData", "type", type), length);
    }

    private int add(Type type, int length) {
        requireUnfixed();
        long extent = type.extent();
        if (length < 0 || extent < 0 || (extent > 0 && length > (Integer.MAX_VALUE - nextOffset) / extent)) {
            throw new IllegalArgumentException(
                    "length is " + length + ", but so many items of " + extent + " bytes do not fit a record");
        }
        int offset = nextOffset;
        fields.add(new Field(offset, length, type));
        nextOffset += (int) (length * extent);
        return offset;
    }

    private void requireUnfixed() {
        if (fixed != null) {
            throw new AssertionError("the struct is in use already, so its layout cannot change");
        }
    }

    private Fixed fix() {
        Fixed known = fixed;
        return known != null ? known : build();
    }

    private synchronized Fixed build() {
        if (fixed == null) {
            Type type = Types.struct(
                    fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    1,
                    fields.stream().map(Field::type).toArray(Type[]::new));
            fixed = new Fixed(type, new Datatype(type, true));
        }
        return fixed;
    }

    private int extent() {
        return Math.toIntExact(fix().type().extent());
    }

    @SuppressWarnings("unchecked")
    private <T extends Data> T view(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.memory = buffer;
        data.start = offset;
        return (T) data;
    }

    private static ByteBuffer whole(ByteBuffer buffer) {
        return buffer.duplicate().clear().order(buffer.order());
    }

    /** A live view of one record. Its accessors take a field's offset, as an {@code add} method returned it. */
    @SuppressWarnings("ClassCanBeStatic")
    public abstract class Data {
        private ByteBuffer memory = NO_MEMORY;
        private int start;

        /** A view of no memory, which {@link Struct#getData(ByteBuffer, int)} then binds. */
        public Data() {}

        /** The same memory as a buffer that starts at this record. */
        public final ByteBuffer getBuffer() {
            return from(start);
        }

        /** Reads the byte at a field's offset. */
        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        /** Reads one byte of an array field. */
        protected final byte getByte(int field, int index) {
            return memory.get(at(field, index, Byte.BYTES));
        }

        /** Writes the byte at a field's offset. */
        protected final void putByte(int field, byte value) {
            putByte(field, 0, value);
        }

        /** Writes one byte of an array field. */
        protected final void putByte(int field, int index, byte value) {
            memory.put(at(field, index, Byte.BYTES), value);
        }

        /** Reads the char at a field's offset. */
        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        /** Reads one char of an array field. */
        protected final char getChar(int field, int index) {
            return memory.getChar(at(field, index, Character.BYTES));
        }

        /** Writes the char at a field's offset. */
        protected final void putChar(int field, char value) {
            putChar(field, 0, value);
        }

        /** Writes one char of an array field. */
        protected final void putChar(int field, int index, char value) {
            memory.putChar(at(field, index, Character.BYTES), value);
        }

        /** Reads the short at a field's offset. */
        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        /** Reads one short of an array field. */
        protected final short getShort(int field, int index) {
            return memory.getShort(at(field, index, Short.BYTES));
        }

        /** Writes the short at a field's offset. */
        protected final void putShort(int field, short value) {
            putShort(field, 0, value);
        }

        /** Writes one short of an array field. */
        protected final void putShort(int field, int index, short value) {
            memory.putShort(at(field, index, Short.BYTES), value);
        }

        /** Reads the int at a field's offset. */
        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        /** Reads one int of an array field. */
        protected final int getInt(int field, int index) {
            return memory.getInt(at(field, index, Integer.BYTES));
        }

        /** Writes the int at a field's offset. */
        protected final void putInt(int field, int value) {
            putInt(field, 0, value);
        }

        /** Writes one int of an array field. */
        protected final void putInt(int field, int index, int value) {
            memory.putInt(at(field, index, Integer.BYTES), value);
        }

        /** Reads the long at a field's offset. */
        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        /** Reads one long of an array field. */
        protected final long getLong(int field, int index) {
            return memory.getLong(at(field, index, Long.BYTES));
        }

        /** Writes the long at a field's offset. */
        protected final void putLong(int field, long value) {
            putLong(field, 0, value);
        }

        /** Writes one long of an array field. */
        protected final void putLong(int field, int index, long value) {
            memory.putLong(at(field, index, Long.BYTES), value);
        }

        /** Reads the float at a field's offset. */
        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        /** Reads one float of an array field. */
        protected final float getFloat(int field, int index) {
            return memory.getFloat(at(field, index, Float.BYTES));
        }

        /** Writes the float at a field's offset. */
        protected final void putFloat(int field, float value) {
            putFloat(field, 0, value);
        }

        /** Writes one float of an array field. */
        protected final void putFloat(int field, int index, float value) {
            memory.putFloat(at(field, index, Float.BYTES), value);
        }

        /** Reads the double at a field's offset. */
        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        /** Reads one double of an array field. */
        protected final double getDouble(int field, int index) {
            return memory.getDouble(at(field, index, Double.BYTES));
        }

        /** Writes the double at a field's offset. */
        protected final void putDouble(int field, double value) {
            putDouble(field, 0, value);
        }

        /** Writes one double of an array field. */
        protected final void putDouble(int field, int index, double value) {
            memory.putDouble(at(field, index, Double.BYTES), value);
        }

        /** A view of a nested record. */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** A view of one record of an array field. */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
            Struct nested = struct;
            return nested.view(memory, at(field, index, nested.extent()));
        }

        /** A buffer that starts at a field that {@link Struct#addData} added. */
        protected final ByteBuffer getBuffer(Datatype type, int field) {
            return from(start + field);
        }

        /** A buffer that starts at one item of an array field that {@link Struct#addData} added. */
        protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
            return from(
                    at(field, index, Datatype.defined("getBuffer", "type", type).extent()));
        }

        private int at(int field, int index, long width) {
            return Math.toIntExact(index * width + start + field);
        }

        private ByteBuffer from(int offset) {
            return whole(memory).slice(offset, memory.capacity() - offset).order(memory.order());
        }
    }
}
