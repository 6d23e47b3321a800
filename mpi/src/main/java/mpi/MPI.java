package mpi;

import java.util.Map;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.RankSlot;

/** Starts and ends MPI, and holds its predefined objects and constants. */
public final class MPI {
    /** Every rank of the job. */
    public static final Intracomm COMM_WORLD = new Intracomm(true);

    /** This rank alone. */
    public static final Intracomm COMM_SELF = new Intracomm(false);

    /** An answer that does not exist. */
    public static final int UNDEFINED = org.braidmpi.runtime.Group.UNDEFINED;

    /** A Java {@code byte}. */
    public static final Datatype BYTE = new Datatype(Type.BYTE);

    /** Starts MPI, and returns a copy of the arguments. Every rank must call it once, before nearly any other call. */
    public static String[] Init(String[] args) throws MPIException {
        RankSlot slot = RankSlot.current();
        if (slot.rank() != null) {
            throw new MPIException("MPI.Init was called twice");
        }
        slot.open(Rank.THREAD_SINGLE, Map.of());
        return args.clone();
    }

    /** Ends MPI. It returns when every rank has called it. */
    public static void Finalize() throws MPIException {
        ErrorScope world = Calls.world("Finalize");
        Rank rank = Calls.enter(world, "Finalize");
        try {
            rank.finish();
        } catch (MpiError e) {
            throw Calls.raise(world, "Finalize", e);
        } finally {
            rank.leave();
        }
    }
}
