package org.braidmpi.runtime.values;

import java.nio.Buffer;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.Landing;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/** One receive of a value of any length, for which it makes room. */
public final class Arrival implements Landing {
    private final Packer packer;
    private final Class<?> type;

    /** The label of the row of numbers that the type is, if it is one. */
    private final int row;

    private @Nullable Parcel parcel;
    private int source = Communicator.PROC_NULL;
    private int tag = Communicator.ANY_TAG;

    public Arrival(Packer packer, Class<?> type) {
        this.packer = packer;
        this.type = Scalars.boxed(type);
        row = Numbers.labelOfRow(type);
        packer.objects().remember(type.isArray() ? type.getComponentType() : type);
    }

    /** For a value like one that is sent. */
    public static Class<?> typeLike(@Nullable Object value) {
        Sequences.refuseSlice(value);
        if (value instanceof Buffer) {
            Class<?> type = value.getClass();
            while (type.getSuperclass() != Buffer.class) {
                type = type.getSuperclass();
            }
            return type;
        } else if (Segments.isSegment(value)) {
            return Segments.type();
        }
        // Any other value may be of a subclass of the type that the program declared.
        boolean exact = value != null && (value.getClass().isArray() || Scalars.cellOf(value) != null);
        return value != null && exact ? value.getClass() : value instanceof List ? List.class : Object.class;
    }

    /** The type that a check of the two ends should see. */
    public Type elementType() {
        int kind = row != Label.NONE ? Label.kind(row) : Label.kindOf(Scalars.unboxed(type));
        return kind == Storage.NONE ? Type.BYTE : Label.typeOf(kind);
    }

    @Override
    public void place(int from, int withTag, int label, long length, Cursor data) {
        source = from;
        tag = withTag;
        int taken = label == Label.NONE ? labelOfPlain(length) : label;
        boolean sameRow =
                Label.depth(taken) == 1 && (Label.kind(taken) == Label.kind(row) || Label.look(row) == Label.SEGMENT);
        if (row != Label.NONE
                && sameRow
                && !(Label.look(row) == Label.BUFFER && Label.look(taken) == Label.LITTLE_ENDIAN_BYTES)) {
            taken = Label.withLook(taken, Label.look(row));
        }
        Parcel room = taken == Label.NONE
                ? Nowhere.parcel(length, mismatch(length + " bytes with the package mpi"))
                : Nowhere.orRoomFor(packer, taken, length);
        parcel = room;
        data.bindBytes(room.buffer(), 0, length);
    }

    /** Bytes with no label are what was asked for, if they can be. */
    private int labelOfPlain(long length) {
        int scalar = Label.kindOf(Scalars.unboxed(type));
        if (scalar != Storage.NONE) {
            return length == 1 << Storage.shift(scalar) ? Label.of(scalar, 0) : Label.NONE;
        }
        return length % elementType().size() == 0 ? row : Label.NONE;
    }

    /** Once the receive is done, and outside the rank's lock. Null if the source was no rank. */
    public @Nullable Object value() {
        if (parcel == null) {
            return null;
        }
        Object value = Nowhere.open(packer, parcel, source);
        if (value != null && !type.isInstance(value)) {
            boolean numbers = parcel.label() != Label.DESCRIBED;
            throw mismatch(numbers ? MpiError.withArticle(Label.typeName(parcel.label())) : Sequences.describe(value));
        }
        return value;
    }

    private MpiError mismatch(String sent) {
        return new MpiError(
                ErrorClass.TYPE,
                "rank " + source + " sent " + sent + " with tag " + tag + ", but this rank asked for "
                        + MpiError.withArticle(Sequences.nameOf(Scalars.unboxed(type))));
    }

    public int source() {
        return source;
    }

    public int tag() {
        return tag;
    }
}
