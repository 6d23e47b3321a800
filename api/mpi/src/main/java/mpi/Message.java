package mpi;

import static mpi.Calls.API;

import java.nio.Buffer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.PersistentOperation;
import org.braidmpi.runtime.comm.Probe;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.StatusHandle;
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
        return API.call(on, "mProbe", () -> hold(Probe.await(on, source, tag, true)));
    }

    /** As {@link #mProbe}, but returns null if no such message has arrived. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        Communicator on = Comm.resolve("imProbe", "comm", comm);
        return API.<@Nullable Status>call(on, "imProbe", () -> {
            Probe found = Probe.test(on, source, tag, true);
            return found == null ? null : hold(found);
        });
    }

    /** Receives the message that this holds. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        ErrorScope scope = scope("mRecv");
        return API.call(
                scope,
                "mRecv",
                () -> StatusHandle.take(
                        scope.rank()
                                .pointToPoint()
                                .await(starter(buf, count, type).start()),
                        new Status()));
    }

    /** Starts to receive the message that this holds. */
    public Request imRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        ErrorScope scope = scope("imRecv");
        return API.call(
                scope,
                "imRecv",
                () -> Requests.attach(
                        new Request(), scope, starter(buf, count, type).start()));
    }

    /** The same, for a buffer. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return imRecv((Object) buf, count, type);
    }

    /** Receives the message that this holds, which {@link Comm#sendObject} must have sent. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    public <T extends @Nullable Object> T mRecvObject() throws MPIException {
        return (T) API.call(scope("mRecvObject"), "mRecvObject", () -> {
            Probe message = held();
            held = null;
            return SingleObjects.receive(message);
        });
    }

    private Status hold(Probe found) {
        held = found;
        return StatusHandle.of(found, new Status());
    }

    private ErrorScope scope(String call) throws MPIException {
        return held == null ? API.world(call) : held.communicator();
    }

    private Probe held() {
        if (held == null) {
            throw new MpiError(
                    ErrorClass.REQUEST, "the message is null: no probe has filled it, or it has been received");
        }
        return held;
    }

    private PersistentOperation starter(@Nullable Object buf, int count, Datatype type) {
        PersistentOperation receive = held().receiver(buf, 0, count, Datatype.committed("type", type));
        held = null;
        return receive;
    }
}
