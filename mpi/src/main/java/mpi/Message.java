package mpi;

import java.nio.Buffer;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.objects.SingleObjects;
import org.jspecify.annotations.Nullable;

/** A message that a probe has set aside, so that no other receive, in any thread, can take it. */
public final class Message {
    private @Nullable Probe held;

    /** A null message, for a probe to fill. */
    public Message() {}

    /** Whether this holds nothing: it has not been filled, or has been received. */
    public boolean isNull() {
        return held == null;
    }

    /** Whether this comes from a probe of {@link MPI#PROC_NULL}. */
    public boolean isNoProc() {
        return held != null && held.source() == Communicator.PROC_NULL;
    }

    /** Waits for a message, and holds it. */
    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        Communicator on = Comm.resolve("mProbe", "comm", comm);
        return Calls.call(on, "mProbe", () -> hold(Probe.await(on, source, tag, true)));
    }

    /** As {@link #mProbe}, but returns null if no such message has arrived. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        Communicator on = Comm.resolve("imProbe", "comm", comm);
        return Calls.<@Nullable Status>call(on, "imProbe", () -> {
            Probe found = Probe.test(on, source, tag, true);
            return found == null ? null : hold(found);
        });
    }

    /** Receives the message that this holds. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        ErrorScope scope = scope("mRecv");
        return Calls.call(
                scope, "mRecv", () -> Status.consume(scope.rank().pointToPoint().await(receive(buf, count, type))));
    }

    /** Starts to receive the message that this holds. */
    public Request imRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        ErrorScope scope = scope("imRecv");
        return Calls.call(scope, "imRecv", () -> new Request(scope, receive(buf, count, type)));
    }

    /** The same, for a buffer. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return imRecv((Object) buf, count, type);
    }

    /** Receives the message that this holds, which {@link Comm#sendObject} must have sent. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    public <T extends @Nullable Object> T mRecvObject() throws MPIException {
        return (T) Calls.call(scope("mRecvObject"), "mRecvObject", () -> {
            Probe message = held();
            held = null;
            return SingleObjects.receive(message);
        });
    }

    private Status hold(Probe found) {
        held = found;
        return new Status(found);
    }

    private ErrorScope scope(String call) throws MPIException {
        return held == null ? Calls.world(call) : held.communicator();
    }

    private Probe held() {
        if (held == null) {
            throw new MpiError(
                    ErrorClass.REQUEST, "the message is null: no probe has filled it, or it has been received");
        }
        return held;
    }

    private Operation receive(@Nullable Object buf, int count, Datatype type) {
        Operation receive = held().startReceive(buf, 0, count, Datatype.committed("type", type));
        held = null;
        return receive;
    }
}
