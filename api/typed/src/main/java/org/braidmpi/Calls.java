package org.braidmpi;

import org.braidmpi.BraidException.Kind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.service.Api;
import org.braidmpi.runtime.service.Outcome;
import org.braidmpi.runtime.service.RequestService;
import org.jspecify.annotations.Nullable;

/** This API's way into the service layer, and its exceptions. */
final class Calls extends Api<BraidException> {
    static final Calls API = new Calls();
    static final RequestService<BraidException> REQUESTS = new RequestService<>(API);

    private Calls() {}

    static void adopt(Rank rank) {
        useTypedNames(rank);
    }

    /** What a call gives, once it is done. The caller knows the type. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    static <T> T result(Communicator comm, String call, Outcome outcome) {
        try {
            return (T) outcome.get();
        } catch (MpiError e) {
            throw API.raise(comm, call, e);
        }
    }

    static <T> T given(Communicator comm, String call, String name, @Nullable T argument) {
        if (argument == null) {
            throw API.raise(comm, call, new MpiError(ErrorClass.ARG, name + " is null"));
        }
        return argument;
    }

    @Override
    protected BraidException exception(@Nullable MpiError error, String message) {
        if (error == null) {
            return new BraidException(Kind.INVALID_CALL, message, null);
        }
        Kind kind = switch (error.errorClass()) {
            case TYPE -> Kind.WRONG_TYPE;
            case TRUNCATE -> Kind.TOO_LONG;
            case PROC_FAILED, PROC_FAILED_PENDING -> Kind.RANK_FAILED;
            case REVOKED -> Kind.REVOKED;
            case OTHER, INTERN, NO_MEM, PENDING, UNKNOWN -> Kind.OTHER;
            default -> Kind.INVALID_CALL;
        };
        return new BraidException(
                kind, message.replace("call ackFailed", "call acknowledgeFailures"), error.getCause());
    }

    @Override
    protected StatusHandle newStatus() {
        return new Request.Ending();
    }

    @Override
    protected String finalizeName() {
        return "the job was closed";
    }

    @Override
    protected ErrorMode errorMode(ErrorScope scope) {
        return ErrorMode.RETURN;
    }
}
