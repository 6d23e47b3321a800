package org.braidmpi.runtime.values;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Chain;
import org.braidmpi.datatype.pack.GrowingBuffer;

/** Makes room for numbers that are about to arrive, and turns them into what the program gets. */
final class Numbers {
    /** Rows of rows arrive in arrays of so many elements, because their lengths are not known until then. */
    private static final int PAGE = 1 << 24;

    private Numbers() {}

    private record Nested(long[] shape, Object[] pages) {}

    static Parcel roomFor(int label, long bytes) {
        int kind = Label.kind(label);
        long count = Label.elementsIn(label, bytes);
        if (Label.depth(label) > 1) {
            Nested nested = new Nested(new long[Label.depth(label)], new Object[(int) ((count + PAGE - 1) / PAGE)]);
            Chain chain = Chain.ofNewMemory().add(nested.shape, 0, Label.shapeBytes(label));
            for (int page = 0; page < nested.pages.length; page++) {
                int length = (int) Math.min(PAGE, count - (long) page * PAGE);
                nested.pages[page] = Array.newInstance(Label.elementOf(kind), length);
                chain.add(nested.pages[page], 0, (long) length << Storage.shift(kind));
            }
            return new Parcel(label, chain, 0, bytes, nested);
        } else if (Label.look(label) == Label.SEGMENT
                && (kind == Storage.BYTES || kind == Storage.BOOLEANS || count > GrowingBuffer.LONGEST)) {
            Object segment = Segments.allocate(bytes);
            return new Parcel(label, Segments.view(segment).storage(), 0, bytes, segment);
        } else if (count > GrowingBuffer.LONGEST) {
            throw new MpiError(
                    ErrorClass.COUNT,
                    count + " elements have come, which is more than an array holds; use a MemorySegment");
        }
        Object array = Array.newInstance(Label.elementOf(kind), (int) count);
        // Only a segment over an array knows what its numbers are, which the next call must.
        return new Parcel(label, array, 0, bytes, Label.look(label) == Label.SEGMENT ? Segments.over(array) : array);
    }

    /** Room for a result of the same type and shape, with so many items, which a call fills as any other memory. */
    static Object like(Memory model, long items) {
        if (!model.isNested()) {
            return open(roomFor(model.label(), items << Storage.shift(model.kind())));
        }
        long[] shape = Arrays.copyOf(model.shape, Label.depth(model.label()));
        shape[0] = items;
        return newNested(model.kind(), shape);
    }

    static Object open(Parcel parcel) {
        Object content = Objects.requireNonNull(parcel.content());
        int look = Label.look(parcel.label());
        if (content instanceof Nested nested) {
            Object rows = newNested(Label.kind(parcel.label()), nested.shape);
            fill(rows, nested.pages, 0);
            return rows;
        } else if (Label.depth(parcel.label()) == 0) {
            return Scalars.valueIn(content);
        }
        return look == Label.ARRAY || look == Label.SEGMENT ? content : wrap(content, look);
    }

    private static Object newNested(int kind, long[] shape) {
        return Array.newInstance(
                Label.elementOf(kind),
                Arrays.stream(shape).mapToInt(Math::toIntExact).toArray());
    }

    /** Returns the number of the next element. */
    private static long fill(Object level, Object[] pages, long first) {
        long at = first;
        if (level instanceof Object[] rows) {
            for (Object row : rows) {
                at = fill(row, pages, at);
            }
            return at;
        }
        for (int length = Array.getLength(level); at < first + length; ) {
            int step = (int) Math.min(first + length - at, PAGE - at % PAGE);
            System.arraycopy(pages[(int) (at / PAGE)], (int) (at % PAGE), level, (int) (at - first), step);
            at += step;
        }
        return at;
    }

    private static Buffer wrap(Object array, int look) {
        return switch (Storage.kindOf(array)) {
            case Storage.DOUBLES -> DoubleBuffer.wrap((double[]) array);
            case Storage.FLOATS -> FloatBuffer.wrap((float[]) array);
            case Storage.LONGS -> LongBuffer.wrap((long[]) array);
            case Storage.INTS -> IntBuffer.wrap((int[]) array);
            case Storage.SHORTS -> ShortBuffer.wrap((short[]) array);
            case Storage.CHARS -> CharBuffer.wrap((char[]) array);
            default ->
                ByteBuffer.wrap((byte[]) array)
                        .order(look == Label.BUFFER ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        };
    }

    /** The label under which a receive of this class takes a row of numbers, or {@link Label#NONE}. */
    static int labelOfRow(Class<?> type) {
        Class<?>[] buffers = {
            ByteBuffer.class,
            void.class,
            CharBuffer.class,
            ShortBuffer.class,
            IntBuffer.class,
            LongBuffer.class,
            FloatBuffer.class,
            DoubleBuffer.class
        };
        int kind = type.isArray()
                ? Label.kindOf(type.getComponentType())
                : Arrays.asList(buffers).indexOf(type) + 1;
        if (kind != Storage.NONE) {
            return Label.of(kind, 1) | (type.isArray() ? Label.ARRAY : Label.BUFFER);
        }
        return type.getName().equals("java.lang.foreign.MemorySegment")
                ? Label.of(Storage.BYTES, 1) | Label.SEGMENT
                : Label.NONE;
    }
}
