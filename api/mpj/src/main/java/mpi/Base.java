package mpi;

import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** What a datatype is made of. The order gives {@link Datatype#baseType}. */
enum Base {
    NULL(Type.BYTE, null),
    BYTE(Type.SIGNED_BYTE, null),
    CHAR(Type.CHAR, null),
    SHORT(Type.SHORT, Type.SHORT2),
    BOOLEAN(Type.BOOLEAN, null),
    INT(Type.INT, Type.INT2),
    LONG(Type.LONG, Type.LONG2),
    FLOAT(Type.FLOAT, Type.FLOAT2),
    DOUBLE(Type.DOUBLE, Type.DOUBLE2),
    PACKED(Type.PACKED, null),
    LB(Type.LB, null),
    UB(Type.UB, null),
    /** A byte stands for each slot, so that the runtime's types can say which slots are meant. */
    OBJECT(Type.BYTE, null);

    @SuppressWarnings("ImmutableEnumChecker") // A Type is immutable.
    final Type element;

    @SuppressWarnings("ImmutableEnumChecker")
    final @Nullable Type pair;

    Base(Type element, @Nullable Type pair) {
        this.element = element;
        this.pair = pair;
    }

    boolean isMarker() {
        return this == LB || this == UB;
    }

    int width() {
        return element.first().width();
    }
}
