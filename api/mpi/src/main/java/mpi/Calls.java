package mpi;

import java.util.Arrays;
import org.braidmpi.base.error.ArrayTooShort;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.service.Api;
import org.braidmpi.runtime.service.CollectiveService;
import org.braidmpi.runtime.service.MessageService;
import org.braidmpi.runtime.service.RequestService;
import org.braidmpi.runtime.service.WindowService;
import org.braidmpi.runtime.survival.FlagAgreement;
import org.jspecify.annotations.Nullable;

/** This dialect's way into the service layer, and its exceptions. */
final class Calls extends Api<MPIException> {
    static final Calls API = new Calls();
    static final MessageService<MPIException> MESSAGES = new MessageService<>(API, false);
    static final CollectiveService<MPIException> COLLECTIVES = new CollectiveService<>(API);
    static final RequestService<MPIException> REQUESTS = new RequestService<>(API);
    static final WindowService<MPIException> WINDOWS = new WindowService<>(API);

    private Calls() {}

    @Override
    protected MPIException exception(@Nullable MpiError error, String message) {
        if (error == null) {
            return new MPIException(message);
        } else if (error instanceof ArrayTooShort) {
            throw new ArrayIndexOutOfBoundsException(message);
        }
        MPIException thrown = new MPIException(
                error.errorClass().code(), error.errorClass().standardName() + ": " + message, error.getCause());
        return error instanceof FlagAgreement.Disagreed failed ? thrown.agreedOn(failed.flag()) : thrown;
    }

    @Override
    protected MPIException inStatus(MPIException cause, int index, @Nullable StatusHandle[] statuses) {
        @Nullable Status[] placed = new Status[statuses.length];
        Arrays.setAll(placed, i -> statuses[i] instanceof Status status ? status.at(i) : null);
        return new MPIException(MPI.ERR_IN_STATUS, "MPI_ERR_IN_STATUS: " + cause.getMessage(), cause).at(index, placed);
    }

    @Override
    protected MPIException atIndex(MPIException cause, int index) {
        return cause.at(index, new Status[0]);
    }

    @Override
    protected StatusHandle newStatus() {
        return new Status();
    }

    /**
     * For a method that returns the request it was given. Only a blocking call gives null, and it ignores the result.
     */
    @SuppressWarnings("NullAway")
    static <R extends Request> R same(@Nullable R request) {
        return request;
    }

    /** What is kept of the argument of a {@code setName}. */
    static String objectName(String name) {
        return Arguments.given("name", name).substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
    }

    /** For {@code clone}, which cannot declare the exception. */
    static <T> T unchecked(Checked<T> body) {
        try {
            return body.get();
        } catch (MPIException e) {
            throw new RuntimeException(e.getMessage(), e);
        }
    }

    interface Checked<T> {
        T get() throws MPIException;
    }
}
