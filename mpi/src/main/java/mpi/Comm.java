package mpi;

import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.SendMode;
import org.jspecify.annotations.Nullable;

/** A group of ranks that exchange messages in a context of their own. */
public class Comm {
    private final @Nullable Communicator bound;
    private final boolean world;

    /** A predefined communicator has no state, and looks up the calling thread's rank. */
    Comm(boolean world) {
        this.bound = null;
        this.world = world;
    }

    final Communicator resolve(String call) throws MPIException {
        if (bound != null) {
            return bound;
        }
        Rank rank = Calls.rank(call);
        return world ? rank.world() : rank.self();
    }

    /** The number of ranks in this rank's own group. */
    public final int getSize() throws MPIException {
        return resolve("getSize").local().size();
    }

    /** This rank's number, from 0. */
    public final int getRank() throws MPIException {
        return resolve("getRank").ownRank();
    }

    /** Sends a message, and returns when {@code buf} may be changed. A long message waits for its receive. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("send", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    private void send(String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Communicator comm = resolve(call);
        Rank rank = Calls.enter(comm, call);
        try {
            rank.pointToPoint().send(comm, mode, buf, 0, count, Datatype.committed("type", type), dest, tag);
        } catch (MpiError e) {
            throw Calls.raise(comm, call, e);
        } finally {
            rank.leave();
        }
    }

    /** Waits for a message of at most {@code count} items. What lies beyond the message in {@code buf} is untouched. */
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        Communicator comm = resolve("recv");
        Rank rank = Calls.enter(comm, "recv");
        try {
            return Status.consume(
                    rank.pointToPoint().receive(comm, buf, 0, count, Datatype.committed("type", type), source, tag));
        } catch (MpiError e) {
            throw Calls.raise(comm, "recv", e);
        } finally {
            rank.leave();
        }
    }
}
