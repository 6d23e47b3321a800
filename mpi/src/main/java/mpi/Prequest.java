package mpi;

import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.Starter;

/** A request that is prepared once and started many times. It is inactive at first, and again after each wait. */
public final class Prequest extends Request {
    Prequest(ErrorScope scope, Starter starter) {
        super(scope, null, starter);
    }

    /** Starts the operation. The request must be inactive. */
    public void start() throws MPIException {
        start("start");
    }

    /** Starts each request, in the order of the array. */
    public static void startAll(Prequest[] requests) throws MPIException {
        ErrorScope scope = Completion.scope("startAll", requests);
        for (int i = 0; i < requests.length; i++) {
            if (requests[i] == null) {
                throw Calls.raise(scope, "startAll", new MpiError(ErrorClass.REQUEST, "requests[" + i + "] is null"));
            }
        }
        for (Prequest request : requests) {
            request.start("startAll");
        }
    }

    private void start(String call) throws MPIException {
        ErrorScope scope = Completion.scope(call, this);
        Rank rank = Calls.enter(scope, call);
        try {
            Requests.start(this);
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }
}
