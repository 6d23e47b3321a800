package org.braidmpi.runtime.objects;

import java.io.SequenceInputStream;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.Serialization;
import org.jspecify.annotations.Nullable;

/**
 * Objects, ready to travel: a manifest, and parts that are arrays of one primitive type. Rows of one such type are not
 * serialized: a long row is a part by itself, with no copy, and short ones share a part. Anything else is one
 * serialized stream, so that references among the objects are kept.
 *
 * <pre>
 * manifest: magic | id (two ints) | kind | messages that follow | serialized bytes (two ints)
 *           | an int for each object: a row's length, or -1
 * </pre>
 *
 * The manifest's length thus tells a probe how many objects there are.
 */
public final class ObjectMessage {
    static final int HEADER = 7;
    static final int ID_AT = 1;
    static final int MESSAGES_AT = 4;

    private static final int MAGIC = 0x42726450;
    private static final int KIND_AT = 3;
    private static final int BYTES_AT = 5;
    private static final int SERIALIZED = -1;
    private static final int FAILED = -2;

    /** The parts follow as a {@link ObjectStream}, whose id stands in place of the serialized bytes. */
    private static final int STREAMED = -3;

    private static final int SHARED_PART_BYTES = 16 << 10;

    private static final List<Class<?>> ELEMENTS = List.of(
            byte.class, boolean.class, char.class, short.class, int.class, long.class, float.class, double.class);
    private static final List<Type> TYPES =
            List.of(Type.BYTE, Type.BOOLEAN, Type.CHAR, Type.SHORT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);

    final int[] manifest;
    final List<Object> parts = new ArrayList<>();

    private final int count;

    private ObjectMessage(int[] manifest, int count) {
        this.manifest = manifest;
        this.count = count;
    }

    private ObjectMessage(int kind, int count) {
        this(new int[HEADER + count], count);
        manifest[0] = MAGIC;
        manifest[KIND_AT] = kind;
    }

    /** It may refer to the caller's rows, which must then not change until it has been sent. */
    public static ObjectMessage of(Rank rank, @Nullable Object[] objects) {
        return of(rank, "an object of the buffer", objects, new SerializedParts());
    }

    /** {@code name} is the argument's. After a failure, {@code stream} shows how far serialization got. */
    static ObjectMessage of(Rank rank, String name, @Nullable Object[] objects, SerializedParts stream) {
        ObjectMessage message = new ObjectMessage(kindOf(objects), objects.length);
        if (message.kind() != SERIALIZED) {
            message.addRows(objects);
            return message;
        }
        return rank.outsideLock(() -> {
            Serialization.write(name, stream, objects);
            putLong(message.manifest, BYTES_AT, stream.size());
            message.parts.addAll(stream.parts());
            return message;
        });
    }

    static void putLong(int[] manifest, int at, long value) {
        manifest[at] = (int) value;
        manifest[at + 1] = (int) (value >>> Integer.SIZE);
    }

    static long getLong(int[] manifest, int at) {
        return Integer.toUnsignedLong(manifest[at]) | (long) manifest[at + 1] << Integer.SIZE;
    }

    /** Tells ranks that await objects that they will get none. */
    static ObjectMessage failed() {
        return new ObjectMessage(FAILED, 0);
    }

    /** Announces one object that follows as a stream. */
    static ObjectMessage streamed(long id) {
        ObjectMessage message = new ObjectMessage(STREAMED, 1);
        putLong(message.manifest, BYTES_AT, id);
        return message;
    }

    long streamContext() {
        return getLong(manifest, BYTES_AT) * Rank.CONTEXT_STEP + Communicator.SIDE_CONTEXT;
    }

    /** The number of objects, from the length of the message that a probe or a status saw. */
    public static long objectsIn(long messageBytes) {
        return Math.max(0, messageBytes / Integer.BYTES - HEADER);
    }

    static boolean isManifest(int[] message, long bytes) {
        return bytes >= HEADER * Integer.BYTES && message[0] == MAGIC;
    }

    /** With empty parts, to receive into. */
    static ObjectMessage announcedBy(int[] manifest, long bytes) {
        ObjectMessage message = new ObjectMessage(manifest, (int) objectsIn(bytes));
        long serialized = message.kind() == SERIALIZED ? getLong(manifest, BYTES_AT) : 0;
        for (long left = serialized; left > 0; left -= SerializedParts.PART_BYTES) {
            message.parts.add(new byte[(int) Math.min(left, SerializedParts.PART_BYTES)]);
        }
        for (int first = 0, end; message.kind() >= 0 && first < message.count; first = end) {
            end = message.endOfPart(first);
            message.parts.add(message.newPart(first, end));
        }
        return message;
    }

    /** One that shares no memory with the caller's rows. */
    public ObjectMessage copy() {
        ObjectMessage copy = new ObjectMessage(manifest, count);
        for (Object part : parts) {
            copy.parts.add(kind() < 0 ? part : slice(part, 0, Array.getLength(part)));
        }
        return copy;
    }

    /** The objects. Long rows are the parts themselves. */
    public @Nullable Object[] open(Communicator comm, int sender) {
        return open(comm, comm.context(), sender);
    }

    /** A stream ends when the context {@code ofCall} fails. */
    @Nullable
    Object[] open(Communicator comm, long ofCall, int sender) {
        Rank rank = comm.rank();
        if (kind() == STREAMED) {
            ObjectStream.Reader parts =
                    new ObjectStream.Reader(rank, ofCall, comm.remote().peer(sender), streamContext());
            try {
                return rank.outsideLock(
                        () -> Serialization.read("an object from rank " + sender, new SequenceInputStream(parts), 1));
            } finally {
                parts.drain();
            }
        }
        if (kind() == FAILED) {
            throw new MpiError(
                    ErrorClass.OTHER,
                    "rank " + sender + " sent no objects, since it could not serialize them or the call failed before");
        }
        if (kind() == SERIALIZED) {
            return rank.outsideLock(
                    () -> Serialization.read("an object from rank " + sender, SerializedParts.read(parts), count));
        }
        @Nullable Object[] rows = new Object[count];
        int first = 0;
        for (Object part : parts) {
            int end = endOfPart(first);
            for (int row = first, at = 0; row < end; at += length(row++)) {
                if (manifest[HEADER + row] >= 0) {
                    rows[row] = end - first == 1 ? part : slice(part, at, length(row));
                }
            }
            first = end;
        }
        return rows;
    }

    int count() {
        return count;
    }

    int manifestLength() {
        return HEADER + count;
    }

    Type partType() {
        return TYPES.get(Math.max(0, kind()));
    }

    private int kind() {
        return manifest[KIND_AT];
    }

    /** A row that occurs twice is left to serialization, which delivers it as one. */
    private static int kindOf(@Nullable Object[] objects) {
        Class<?> common = null;
        for (Object object : objects) {
            if (object != null) {
                if (common != null && common != object.getClass()) {
                    return SERIALIZED;
                }
                common = object.getClass();
            }
        }
        if (common == null) {
            return 0;
        }
        int kind = common.isArray() ? ELEMENTS.indexOf(common.getComponentType()) : -1;
        return kind < 0 || hasTwins(objects) ? SERIALIZED : kind;
    }

    private static boolean hasTwins(@Nullable Object[] objects) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(objects.length));
        for (Object object : objects) {
            if (object != null && !seen.add(object)) {
                return true;
            }
        }
        return false;
    }

    private void addRows(@Nullable Object[] rows) {
        for (int row = 0; row < count; row++) {
            manifest[HEADER + row] = rows[row] == null ? -1 : Array.getLength(rows[row]);
        }
        for (int first = 0, end; first < count; first = end) {
            end = endOfPart(first);
            Object alone = end - first == 1 ? rows[first] : null;
            Object part = alone != null ? alone : newPart(first, end);
            for (int row = first, at = 0; alone == null && row < end; at += length(row++)) {
                if (rows[row] != null) {
                    System.arraycopy(rows[row], 0, part, at, length(row));
                }
            }
            parts.add(part);
        }
    }

    /** Both ends cut the rows into parts by their lengths alone. */
    private int endOfPart(int first) {
        long room = SHARED_PART_BYTES / partType().size() - length(first);
        int end = first + 1;
        while (end < count && length(end) <= room) {
            room -= length(end++);
        }
        return end;
    }

    private Object newPart(int first, int end) {
        int elements = 0;
        for (int row = first; row < end; row++) {
            elements += length(row);
        }
        return Array.newInstance(ELEMENTS.get(kind()), elements);
    }

    private int length(int row) {
        return Math.max(0, manifest[HEADER + row]);
    }

    private Object slice(Object part, int from, int length) {
        Object row = Array.newInstance(ELEMENTS.get(kind()), length);
        System.arraycopy(part, from, row, 0, length);
        return row;
    }
}
