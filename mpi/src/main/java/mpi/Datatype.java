package mpi;

import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/** The layout of one item of a message. */
public final class Datatype {
    private final @Nullable Type type;

    Datatype(@Nullable Type type) {
        this.type = type;
    }

    /** The type behind an argument that describes data to move. */
    static Type committed(String argument, @Nullable Datatype datatype) {
        if (datatype == null || datatype.type == null) {
            throw new MpiError(ErrorClass.TYPE, argument + " is null");
        }
        return datatype.type;
    }
}
