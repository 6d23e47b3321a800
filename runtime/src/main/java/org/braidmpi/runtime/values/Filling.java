package org.braidmpi.runtime.values;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.Rows;
import org.braidmpi.pml.Landing;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/** A receive into the program's memory. It is used again and again, so that a receive of numbers allocates nothing. */
public final class Filling implements Landing {
    private static final String NAME = "memory";
    private static final long[] NO_SHAPE = {};

    private final Memory memory = new Memory();
    private long[] sentShape = NO_SHAPE;

    private @Nullable Packer packer;

    /** Set if the memory is an array or a list of objects. */
    private @Nullable Object objects;

    /** Set if the message has gone elsewhere than to the memory. */
    private @Nullable Parcel aside;

    private int source;
    private int tag;
    private int label;
    private long count;

    public Filling begin(Packer newPacker, @Nullable Object target) {
        packer = newPacker;
        source = Communicator.PROC_NULL;
        tag = Communicator.ANY_TAG;
        label = Label.NONE;
        count = 0;
        aside = null;
        objects = memory.bindWritable(NAME, target) ? null : target;
        if (objects != null) {
            memory.bind(NAME, new byte[0]);
        }
        return this;
    }

    public Memory memory() {
        return memory;
    }

    @Override
    public void place(int from, int withTag, int withLabel, long length, Cursor data) {
        source = from;
        tag = withTag;
        label = withLabel;
        count = length >> Storage.shift(memory.kind());
        if (Label.withLook(label, 0) != Label.of(memory.kind(), 1) || count > memory.count() || objects != null) {
            placeOther(length, data);
        }
    }

    private void placeOther(long length, Cursor data) {
        boolean plain = label == Label.NONE;
        if (plain && (objects != null || length % memory.type().size() != 0)) {
            aside = Nowhere.parcel(length, mismatch(length + " bytes with the package mpi"));
        } else if (objects != null || label == Label.DESCRIBED) {
            aside = Nowhere.orRoomFor(Objects.requireNonNull(packer), label, length);
        } else if (!plain && Label.kind(label) != memory.kind()) {
            aside = Nowhere.parcel(length, mismatch(MpiError.withArticle(Label.typeName(label))));
        } else {
            count = plain ? count : Label.elementsIn(label, length);
            if (count > memory.count()) {
                aside = Nowhere.parcel(length, Sequences.tooMany("rank " + source, count, NAME, memory.count()));
            } else if (Label.depth(label) > 1) {
                sentShape = sentShape.length > 0 ? sentShape : new long[Rows.MOST_DIMENSIONS];
                data.bindBytes(
                        memory.framedBy(sentShape, Label.depth(label), length - Label.shapeBytes(label)), 0, length);
            }
        }
        if (aside != null) {
            data.bindBytes(aside.buffer(), 0, length);
        }
    }

    /** Once the receive is done, and outside the rank's lock: the number of elements that have come. */
    public long finish() {
        if (aside != null) {
            Object value = Nowhere.open(Objects.requireNonNull(packer), aside, source);
            if (objects == null) {
                throw mismatch(Sequences.describe(value));
            }
            count = Sequences.copy("rank " + source, value, NAME, objects);
        } else if (count > 0 && Label.depth(label) > 1 && memory.isNested()) {
            requireSameRows();
        }
        return count;
    }

    private void requireSameRows() {
        int sent = Label.depth(label);
        int own = Label.depth(memory.label());
        if (!Arrays.equals(sentShape, 1, sent, memory.shape, 1, own)) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    "rank " + source + " sent an array of the shape " + Arrays.toString(Arrays.copyOf(sentShape, sent))
                            + ", but " + NAME + " has the shape " + Arrays.toString(Arrays.copyOf(memory.shape, own)));
        }
    }

    private MpiError mismatch(String sent) {
        String own =
                objects != null ? Sequences.describe(objects) : MpiError.withArticle(Label.typeName(memory.label()));
        return new MpiError(
                ErrorClass.TYPE,
                "rank " + source + " sent " + sent + " with tag " + tag + ", but " + NAME + " is " + own);
    }

    /** Lets go of the program's memory. */
    public void release() {
        memory.release();
        objects = null;
        aside = null;
    }

    public int source() {
        return source;
    }

    public int tag() {
        return tag;
    }
}
