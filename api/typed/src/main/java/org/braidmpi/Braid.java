package org.braidmpi;

import java.util.Map;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.Unwinding;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.runtime.values.Packer;

/**
 * This process's part in a job.
 *
 * <pre>{@code
 * try (Braid job = Braid.start()) {
 *     Communicator world = job.world();
 *     double energy = world.allReduce(localEnergy, Op.SUM);
 * }
 * }</pre>
 *
 * An exception that leaves the block ends the whole job. Any thread may call Braid.
 */
public final class Braid implements AutoCloseable {
    private final Rank rank;
    private final boolean startedHere;
    private final Communicator world;

    private Braid(Rank rank, boolean startedHere) {
        this.rank = rank;
        this.startedHere = startedHere;
        Calls.adopt(rank);
        world = new Communicator(rank.world(), new Packer());
    }

    /**
     * Joins the other ranks. Without a launcher the job has one rank. If MPI is running already, as in a library or an
     * {@code @MpiTest}, this uses it, and {@link #close} leaves it running.
     */
    public static Braid start() {
        Rank earlier = RankSlot.current().rank();
        if (earlier != null) {
            return new Braid(Calls.API.requireOpen(earlier, "start"), false);
        }
        return new Braid(Calls.API.init("start", Rank.THREAD_MULTIPLE_ON_DEMAND, Map.of()), true);
    }

    /** All ranks of the job. */
    public Communicator world() {
        return world;
    }

    /** The name of the host on which this rank runs. */
    public String hostName() {
        return rank.hostName();
    }

    /** Ends every rank at once. The launcher prints the reason, and exits with the status. */
    @SuppressWarnings("DoNotCallSuggester") // It never returns, and is meant to be called.
    public void abort(int status, String reason) {
        throw rank.abort(status, reason);
    }

    /** Waits until every rank has come here and nothing is in flight. A second call does nothing. */
    @Override
    public void close() {
        if (!startedHere || !rank.isOpen()) {
            return;
        }
        if (Unwinding.isUnderWay()) {
            Calls.API.endForException(rank);
        } else {
            Calls.API.finish(rank, "close");
        }
    }
}
