package org.braidmpi.runtime.values;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** Takes bytes and forgets them, so that a message for which there is no room still ends for its sender. */
final class Nowhere extends Pieces {
    private final long length;

    Nowhere(long length) {
        this.length = length;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public void copy(boolean packing, long start, Region region, int offset, int bytes) {}

    /** As {@link Packer#roomFor}. If there is none, the parcel's content is the error. */
    static Parcel orRoomFor(Packer packer, int label, long bytes) {
        try {
            return packer.roomFor(label, bytes);
        } catch (MpiError e) {
            return parcel(bytes, e);
        } catch (OutOfMemoryError e) {
            return parcel(
                    bytes,
                    new MpiError(ErrorClass.NO_MEM, "there is no room for the " + bytes + " bytes that have come", e));
        }
    }

    static Parcel parcel(long bytes, MpiError why) {
        return new Parcel(Label.NONE, new Nowhere(bytes), 0, bytes, why);
    }

    /** As {@link Packer#open}, or throws what kept the parcel from being stored. */
    static @Nullable Object open(Packer packer, Parcel parcel, int sender) {
        if (parcel.content() instanceof MpiError why) {
            throw why;
        }
        return packer.open(parcel, sender);
    }
}
