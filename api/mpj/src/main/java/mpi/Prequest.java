package mpi;

import static mpi.Calls.REQUESTS;

import org.jspecify.annotations.Nullable;

/** A request that is prepared once and started many times. It is inactive at first, and again after each wait. */
public class Prequest extends Request {
    Prequest(int sendTag) {
        super(true, sendTag);
    }

    /** Starts the operation with what the buffer holds now. The request must be inactive. */
    public void Start() throws MPIException {
        REQUESTS.start("Start", this);
    }

    /** Starts each request that is not Java's null, in the order of the array. */
    public static void Startall(@Nullable Prequest[] requests) throws MPIException {
        REQUESTS.scope("Startall", requests);
        for (Prequest request : requests) {
            if (request != null) {
                REQUESTS.start("Startall", request);
            }
        }
    }
}
