package org.braidmpi.base.error;

import org.jspecify.annotations.Nullable;

/**
 * A call cannot do what was asked. The message names the argument and its value, as in "dest is 7, but
 * MPI_COMM_WORLD has ranks 0 to 3"; the dialect adds the rank and the call, and applies the error handler.
 */
public class MpiError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorClass errorClass;

    public MpiError(ErrorClass errorClass, String message) {
        this(errorClass, message, null);
    }

    public MpiError(ErrorClass errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** A noun of a message with its indefinite article, as in "an int[]". */
    public static String withArticle(String noun) {
        return ("aeioAEIO".indexOf(noun.charAt(0)) >= 0 ? "an " : "a ") + noun;
    }

    public final ErrorClass errorClass() {
        return errorClass;
    }

    @Override
    public final String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
