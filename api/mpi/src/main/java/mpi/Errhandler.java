package mpi;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.ErrorScope;
import org.jspecify.annotations.Nullable;

/** What an error does: {@link MPI#ERRORS_ARE_FATAL}, {@link MPI#ERRORS_ABORT} or {@link MPI#ERRORS_RETURN}. */
public final class Errhandler {
    private static final Errhandler FATAL = new Errhandler(ErrorMode.FATAL);
    private static final Errhandler ABORT = new Errhandler(ErrorMode.ABORT);
    private static final Errhandler RETURN = new Errhandler(ErrorMode.RETURN);

    private final ErrorMode mode;

    private Errhandler(ErrorMode mode) {
        this.mode = mode;
    }

    static Errhandler of(ErrorMode mode) {
        return mode == ErrorMode.FATAL ? FATAL : mode == ErrorMode.ABORT ? ABORT : RETURN;
    }

    /** The mode behind an argument. */
    static ErrorMode mode(@Nullable Errhandler errhandler) {
        return Arguments.given("errhandler", errhandler).mode;
    }

    /** The body of every {@code callErrhandler}. */
    static void call(ErrorScope scope, int errorCode) {
        if (scope.errorMode() != ErrorMode.RETURN) {
            throw scope.rank()
                    .abort(
                            errorCode,
                            "callErrhandler was called with the code " + errorCode + " ("
                                    + ErrorClass.of(errorCode).standardName() + ")");
        }
    }
}
