package org.braidmpi.base.error;

/** An array cannot hold the data. Both dialects report it as Java does, with an index out of bounds. */
public final class ArrayTooShort extends MpiError {
    private static final long serialVersionUID = 1;

    public ArrayTooShort(String message) {
        super(ErrorClass.BUFFER, message);
    }
}
