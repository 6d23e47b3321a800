package org.braidmpi.osc;

import java.nio.Buffer;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.shm.SegmentPool;
import org.jspecify.annotations.Nullable;

/**
 * What one member asks of a new window, not yet checked.
 *
 * @param base the memory of a created window; for other flavours it only gives the width of an element
 * @param size in elements, as is {@code dispUnit}
 */
public record WindowRequest(Flavor flavor, @Nullable Object base, long size, long dispUnit) {
    /** The bytes of one element of an array or buffer; 1 for anything else. */
    static int widthOf(@Nullable Object storage) {
        return 1 << Storage.shift(Storage.kindOf(storage));
    }

    long bytes() {
        // Programs give every rank the size of the largest part, and Open MPI does not check.
        int kind = Storage.kindOf(base);
        boolean cut = flavor == Flavor.CREATED && base != null && kind != Storage.NONE;
        return (cut ? Math.min(size, Storage.capacity(kind, Objects.requireNonNull(base))) : size) * widthOf(base);
    }

    long unitBytes() {
        return dispUnit * widthOf(base);
    }

    void check() {
        int width = widthOf(base);
        if (dispUnit <= 0) {
            throw new MpiError(ErrorClass.DISP, "dispUnit is " + dispUnit + ", but must be positive");
        }
        if (flavor == Flavor.CREATED) {
            checkMemory(base, size < 0 ? size : bytes() / width);
        } else if (size < 0 || size > SegmentPool.LARGEST_BYTES / width) {
            throw new MpiError(
                    ErrorClass.SIZE,
                    "size is " + size + ", but must be from 0 to " + SegmentPool.LARGEST_BYTES / width);
        }
    }

    /** Checks that other ranks may be let at the first {@code elements} elements of a user's storage. */
    static void checkMemory(@Nullable Object base, long elements) {
        if (elements < 0) {
            throw new MpiError(ErrorClass.SIZE, "size is " + elements + ", but must not be negative");
        }
        if (elements == 0) {
            return;
        }
        int kind = Storage.kindOf(base);
        if (base == null || kind == Storage.NONE) {
            String what =
                    base == null ? "null" : MpiError.withArticle(base.getClass().getSimpleName());
            throw new MpiError(
                    ErrorClass.BUFFER, "base is " + what + ", but must be a primitive array or an NIO buffer");
        }
        if (base instanceof Buffer buffer && buffer.isReadOnly()) {
            throw new MpiError(ErrorClass.BUFFER, "base is a read-only buffer, but other ranks may write to a window");
        }
        Confinement.refuse("base", base);
        if (elements > Storage.capacity(kind, base)) {
            throw new MpiError(
                    ErrorClass.SIZE,
                    "size is " + elements + ", but base has " + Storage.capacity(kind, base) + " elements");
        }
    }
}
