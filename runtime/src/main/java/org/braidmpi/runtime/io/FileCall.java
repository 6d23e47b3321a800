package org.braidmpi.runtime.io;

import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a read or write.
 *
 * @param offset in etypes, for {@link Pointer#EXPLICIT} only
 */
public record FileCall(
        boolean writing,
        Pointer pointer,
        long offset,
        @Nullable Object buffer,
        int count,
        Type type) {
    /** What says where in the file the data lies. */
    public enum Pointer {
        EXPLICIT,
        INDIVIDUAL,
        SHARED
    }
}
