package org.braidmpi.datatype.type;

import java.util.Locale;
import org.braidmpi.datatype.memory.Storage;

/** Java's primitive types, of which every datatype is made. */
public enum Primitive {
    BYTE(Storage.BYTES),
    BOOLEAN(Storage.BOOLEANS),
    CHAR(Storage.CHARS),
    SHORT(Storage.SHORTS),
    INT(Storage.INTS),
    LONG(Storage.LONGS),
    FLOAT(Storage.FLOATS),
    DOUBLE(Storage.DOUBLES);

    private final int arrayKind;

    Primitive(int arrayKind) {
        this.arrayKind = arrayKind;
    }

    /** The {@link Storage} kind of an array of this type. */
    public int arrayKind() {
        return arrayKind;
    }

    public int width() {
        return 1 << Storage.shift(arrayKind);
    }

    public String javaName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
