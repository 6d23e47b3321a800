package mpi;

import static mpi.Calls.API;
import static mpi.Calls.REQUESTS;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.ErrorScope;

/** A request that is prepared once and started many times. It is inactive at first, and again after each wait. */
public final class Prequest extends Request {
    Prequest() {
        super(true);
    }

    /** Starts the operation. The request must be inactive. */
    public void start() throws MPIException {
        REQUESTS.start("start", this);
    }

    /** Starts each request, in the order of the array. */
    public static void startAll(Prequest[] requests) throws MPIException {
        ErrorScope scope = REQUESTS.scope("startAll", requests);
        for (int i = 0; i < requests.length; i++) {
            if (requests[i] == null) {
                throw API.raise(scope, "startAll", new MpiError(ErrorClass.REQUEST, "requests[" + i + "] is null"));
            }
        }
        for (Prequest request : requests) {
            REQUESTS.start("startAll", request);
        }
    }
}
