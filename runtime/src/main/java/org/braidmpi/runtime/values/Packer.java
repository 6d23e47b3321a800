package org.braidmpi.runtime.values;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Chain;
import org.braidmpi.runtime.objects.SerializedParts;
import org.jspecify.annotations.Nullable;

/**
 * Turns any value into a {@link Parcel} and back. That may run the program's own code, so call all but {@link #roomFor}
 * outside the rank's lock. Any thread may use it. What is not numbers starts with a byte for its form:
 *
 * <pre>
 * serialized:  0 | the stream
 * records:     1 (one), 2 (an array) or 3 (a list) | count | length of the text
 *              | the class's name and layout | padding to 8 | the records
 * </pre>
 */
public final class Packer {
    private static final byte SERIALIZED = 0;
    private static final byte RECORD = 1;
    private static final byte ARRAY = 2;
    private static final byte LIST = 3;
    private static final int TEXT_AT = 9;
    private static final int PAGE_BYTES = 1 << 30;

    /** From this length, clearing a new array costs enough to keep an old one. */
    private static final int SHORTEST_SPARE = 16 << 10;

    private static final int MOST_SPARES = 8;

    private final ObjectStreams objects = new ObjectStreams();
    private final ArrayDeque<SoftReference<byte[]>> spares = new ArrayDeque<>();

    public ObjectStreams objects() {
        return objects;
    }

    /** A parcel of numbers refers to the program's memory. {@code name} is the argument's. */
    public Parcel pack(String name, @Nullable Object value) {
        Object cell = Scalars.cellOf(value);
        if (cell != null) {
            int kind = Storage.kindOf(cell);
            return new Parcel(Label.of(kind, 0), cell, 0, 1 << Storage.shift(kind), null);
        }
        Memory memory = new Memory();
        if (!memory.bind(name, value)) {
            return packObjects(name, Sequences.plain(name, value));
        } else if (memory.isNested()) {
            Chain framed = memory.framed();
            return new Parcel(memory.label(), framed, 0, framed.length(), null);
        }
        return new Parcel(memory.label(), memory.buffer(), memory.offset(), memory.bytes(), null);
    }

    private Parcel packObjects(String name, @Nullable Object value) {
        RecordCodec codec = RecordCodec.ofValue(value);
        Parcel packed = codec == null || value == null ? null : packRecords(codec, value);
        if (packed != null) {
            return packed;
        }
        SerializedParts stream = new SerializedParts();
        stream.write(SERIALIZED);
        objects.write(name, value, stream);
        Chain chain = Chain.ofNewMemory();
        for (Object part : stream.parts()) {
            chain.add(part, 0, ((byte[]) part).length);
        }
        return new Parcel(Label.DESCRIBED, chain, 0, chain.length(), null);
    }

    /** Null if they are too many for one array, or one of them is null. */
    private @Nullable Parcel packRecords(RecordCodec codec, Object value) {
        byte form = value instanceof Object[] ? ARRAY : value instanceof List ? LIST : RECORD;
        Object[] records = recordsIn(value);
        byte[] text = (codec.type.getName() + " " + codec.layout).getBytes(StandardCharsets.UTF_8);
        long bytes = startOfRecords(text.length) + (long) records.length * codec.size;
        if (bytes > PAGE_BYTES) {
            return null;
        }
        objects.remember(codec.type);
        byte[] array = take((int) bytes);
        ByteBuffer to = ByteBuffer.wrap(array).order(ByteOrder.nativeOrder());
        to.put(form).putInt(records.length).putInt(text.length).put(text);
        try {
            codec.writeAll(records, to, startOfRecords(text.length));
        } catch (NullPointerException e) {
            return null;
        }
        return new Parcel(Label.DESCRIBED, array, 0, bytes, array);
    }

    static Object[] recordsIn(Object value) {
        return value instanceof Object[] array
                ? array
                : value instanceof List<?> list ? list.toArray() : new Object[] {value};
    }

    private static int startOfRecords(int textBytes) {
        return (TEXT_AT + textBytes + Long.BYTES - 1) & -Long.BYTES;
    }

    /** Memory for a message that is about to arrive. */
    Parcel roomFor(int label, long bytes) {
        if (label != Label.DESCRIBED) {
            return Numbers.roomFor(label, bytes);
        } else if (bytes <= PAGE_BYTES) {
            byte[] array = take((int) bytes);
            return new Parcel(label, array, 0, bytes, array);
        }
        Chain chain = Chain.ofNewMemory();
        List<Object> pages = new ArrayList<>();
        for (long left = bytes; left > 0; left -= PAGE_BYTES) {
            byte[] page = new byte[(int) Math.min(left, PAGE_BYTES)];
            pages.add(page);
            chain.add(page, 0, page.length);
        }
        return new Parcel(label, chain, 0, bytes, pages);
    }

    /** The value in a parcel that has arrived. */
    @SuppressWarnings("unchecked")
    @Nullable
    Object open(Parcel parcel, int sender) {
        if (parcel.label() != Label.DESCRIBED) {
            return Numbers.open(parcel);
        } else if (parcel.content() instanceof List<?> pages) {
            return deserialize(SerializedParts.read((List<Object>) pages), sender);
        }
        byte[] array = (byte[]) Objects.requireNonNull(parcel.content());
        Object value = array[0] == SERIALIZED
                ? deserialize(new ByteArrayInputStream(array, 0, (int) parcel.bytes()), sender)
                : openRecords(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), sender);
        reuse(parcel);
        return value;
    }

    private @Nullable Object deserialize(InputStream stream, int sender) {
        try {
            stream.skipNBytes(1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return objects.read("the object from rank " + sender, stream);
    }

    private Object openRecords(ByteBuffer from, int sender) {
        byte form = from.get();
        int count = from.getInt();
        int textBytes = from.getInt();
        String text =
                StandardCharsets.UTF_8.decode(from.slice(TEXT_AT, textBytes)).toString();
        String name = text.substring(0, text.indexOf(' '));
        Object[] records;
        try {
            RecordCodec codec = RecordCodec.of(objects.classNamed(name));
            if (codec == null || !text.substring(name.length() + 1).equals(codec.layout)) {
                throw new InvalidClassException("the sender has another version of this class");
            }
            records = codec.readAll(from, startOfRecords(textBytes), count);
        } catch (ClassNotFoundException | InvalidClassException | RuntimeException e) {
            throw new MpiError(
                    ErrorClass.TYPE, "the " + name + " from rank " + sender + " cannot be made here: " + e, e);
        }
        return form == RECORD ? records[0] : form == ARRAY ? records : new ArrayList<>(Arrays.asList(records));
    }

    /** The parcel has been sent or opened, so its memory may serve another. */
    public void reuse(Parcel parcel) {
        if (parcel.label() == Label.DESCRIBED
                && parcel.content() instanceof byte[] array
                && array.length >= SHORTEST_SPARE) {
            synchronized (spares) {
                spares.addFirst(new SoftReference<>(array));
                if (spares.size() > MOST_SPARES) {
                    spares.removeLast();
                }
            }
        }
    }

    /** An array of at least this length. */
    private byte[] take(int bytes) {
        if (bytes < SHORTEST_SPARE) {
            return new byte[bytes];
        }
        synchronized (spares) {
            for (Iterator<SoftReference<byte[]>> each = spares.iterator(); each.hasNext(); ) {
                byte[] spare = each.next().get();
                if (spare != null && spare.length >= bytes && spare.length / 2 <= bytes) {
                    each.remove();
                    return spare;
                }
            }
        }
        // A little more, since the next message is seldom of the very same length.
        return new byte[bytes + bytes / 16];
    }
}
