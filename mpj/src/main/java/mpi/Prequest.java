package mpi;

import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.PointToPoint;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.SendMode;
import org.braidmpi.runtime.Starter;
import org.jspecify.annotations.Nullable;

/** A request that is prepared once and started many times. It is inactive at first, and again after each wait. */
public class Prequest extends Request {
    private Prequest(
            Communicator comm, Starter starter, @Nullable Datatype type, int countOrTag, @Nullable Slots slots) {
        super(comm, null, starter, type, countOrTag, slots);
    }

    static Prequest toSend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int tag) {
        Codes.dest(comm, dest);
        PointToPoint.checkSendTag(tag);
        Messages.check(buf, offset, count, type, dest);
        return new Prequest(
                comm, () -> Messages.startSend(comm, mode, buf, offset, count, type, dest, tag, true), null, tag, null);
    }

    static Prequest toReceive(
            Communicator comm, @Nullable Object buf, int offset, int most, Datatype type, int source, int tag) {
        Codes.source(comm, source);
        Codes.receiveTag(tag);
        int count = Messages.fitting(buf, offset, most, type);
        Messages.check(buf, offset, count, type, source);
        Slots slots = Messages.slots(buf, offset, count, type, source);
        return new Prequest(
                comm,
                () -> Messages.startReceive(comm, buf, offset, count, type, slots, source, tag, true),
                type,
                count,
                slots);
    }

    /** Starts the operation with what the buffer holds now. The request must be inactive. */
    public void Start() throws MPIException {
        start("Start");
    }

    /** Starts each request that is not Java's null, in the order of the array. */
    public static void Startall(@Nullable Prequest[] requests) throws MPIException {
        rank("Startall", requests);
        for (Prequest request : requests) {
            if (request != null) {
                request.start("Startall");
            }
        }
    }

    private void start(String call) {
        Rank rank = rank(call, Requests.scope(this));
        rank.enter(call);
        try {
            Requests.start(this);
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }
}
