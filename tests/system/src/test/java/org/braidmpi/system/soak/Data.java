package org.braidmpi.system.soak;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import mpi.Datatype;
import mpi.MPI;

/** A buffer for MPI, beside a model of all that it should hold: the data, the gaps, and a guard past the end. */
final class Data {
    private static final int GUARD = 8;
    private static final long FILLER = 0x5eed;

    final Object buffer;
    final Shape shape;
    private final Element element;
    private final ByteBuffer bytes;
    private final long[] model;

    private Data(Shape shape, Object buffer, ByteBuffer bytes, int length) {
        this.shape = shape;
        this.buffer = buffer;
        this.bytes = bytes;
        element = shape.element();
        model = new long[length];
        for (int i = 0; i < length; i++) {
            set(i, element.value(FILLER, i));
        }
    }

    /** Room for this many packed elements, in an array or one of the kinds of buffer. */
    static Data random(SplittableRandom random, Shape shape, int elements) {
        if (random.nextInt(5) > 0 || shape.element() == Element.BYTE) {
            return inNativeOrder(random, shape, elements);
        }
        int length = shape.span(elements) + GUARD;
        int size = length * shape.element().bytes;
        ByteBuffer bytes = random.nextBoolean() ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
        bytes.order(random.nextInt(4) == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        return new Data(shape, shape.element().view(bytes), bytes, length);
    }

    static Data inNativeOrder(SplittableRandom random, Shape shape, int elements) {
        Element element = shape.element();
        int length = shape.span(elements) + GUARD;
        int size = length * element.bytes;
        return switch (random.nextInt(5)) {
            case 0 -> over(shape, MPI.newByteBuffer(size));
            case 1 -> over(shape, ByteBuffer.allocateDirect(size));
            case 2 -> over(shape, ByteBuffer.allocateDirect(size + Long.BYTES).slice(Long.BYTES, size));
            default -> new Data(shape, element.newArray(length), null, length);
        };
    }

    static Data over(Shape shape, ByteBuffer bytes) {
        bytes.order(ByteOrder.nativeOrder());
        return new Data(shape, bytes, bytes, bytes.capacity() / shape.element().bytes);
    }

    Datatype type() {
        return shape.type();
    }

    /** The items that hold this many elements. */
    int count(int elements) {
        return elements / shape.size();
    }

    /** How many of the buffer's own units one element takes. */
    int unit() {
        return buffer instanceof ByteBuffer ? element.bytes : 1;
    }

    /** The same memory from an element on, as {@code MPI.slice} or as the JDK makes it. */
    Object from(int place, boolean byBraid) {
        Buffer whole = buffer instanceof Buffer nio ? nio : element.wrap(buffer);
        int start = place * unit();
        if (!byBraid) {
            Buffer part = whole.slice(start, whole.capacity() - start);
            return part instanceof ByteBuffer plain ? plain.order(ByteOrder.nativeOrder()) : part;
        }
        return switch (whole instanceof ByteBuffer ? Element.BYTE : element) {
            case BYTE -> MPI.slice((ByteBuffer) whole, start);
            case SHORT -> MPI.slice((ShortBuffer) whole, start);
            case INT -> MPI.slice((IntBuffer) whole, start);
            case LONG -> MPI.slice((LongBuffer) whole, start);
            case DOUBLE -> MPI.slice((DoubleBuffer) whole, start);
        };
    }

    void set(int place, long value) {
        expectAt(place, value);
        if (bytes == null) {
            element.store(buffer, place, model[place]);
        } else {
            element.store(bytes, place, model[place]);
        }
    }

    void expectAt(int place, long value) {
        model[place] = element.bits(value);
    }

    /** Writes packed elements from {@code first} on. The values are counted from 0. */
    Data fill(int first, int elements, IntToLongFunction values) {
        for (int i = 0; i < elements; i++) {
            set(shape.place(first + i), values.applyAsLong(i));
        }
        return this;
    }

    /** As {@link #fill}, but only in the model: MPI is to write them. */
    Data expect(int first, int elements, IntToLongFunction values) {
        for (int i = 0; i < elements; i++) {
            expectAt(shape.place(first + i), values.applyAsLong(i));
        }
        return this;
    }

    /** Returns the bytes that it compared. */
    long verify(String what) {
        for (int i = 0; i < model.length; i++) {
            long found = bytes == null ? element.load(buffer, i) : element.load(bytes, i);
            if (found != model[i]) {
                throw new WrongResult(String.format(
                        "%s: element %d of %d in a %s of %s is %#x, and should be %#x",
                        what, i, model.length, buffer.getClass().getSimpleName(), shape.text(), found, model[i]));
            }
        }
        return (long) model.length * element.bytes;
    }
}
