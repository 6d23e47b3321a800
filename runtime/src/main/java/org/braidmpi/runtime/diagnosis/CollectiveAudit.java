package org.braidmpi.runtime.diagnosis;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.RecentCalls;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.UnexpectedMessage;
import org.braidmpi.rte.report.WaitGraph;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Finds calls that do not match from the messages of collectives that nothing here has taken. Use it inside the rank's
 * lock.
 */
public final class CollectiveAudit {
    private final Rank rank;
    private final @Nullable Checker checker;

    public CollectiveAudit(Rank rank, @Nullable Checker checker) {
        this.rank = rank;
        this.checker = checker;
    }

    static boolean isCollective(UnexpectedMessage message) {
        return (message.context() & (Rank.CONTEXT_STEP - 1)) == 1;
    }

    /** Says what is wrong if another rank made a different call where this one made one; or returns null. */
    @Nullable
    String findMismatch() {
        for (UnexpectedMessage message : rank.pml().unexpectedMessages()) {
            long theirs = MatchKey.tag(message.key());
            long own = isCollective(message) && rank.progress().failures().ofContext(message.context()) == null
                    ? rank.collectiveEngine().history().tagOf(message.context(), theirs)
                    : RecentCalls.UNKNOWN;
            if (own >= 0 && CollectiveTag.conflict(own, theirs)) {
                return WaitGraph.mismatch(
                                rank.layout().rank(),
                                CollectiveTag.describe(own, rank.peers().names()),
                                message.peer(),
                                CollectiveTag.describe(theirs, rank.peers().names()))
                        + " (collective number "
                        + (numberOf(message.context(), own) + 1) + " on "
                        + rank.communicatorTable().nameOf(message.context()) + ")"
                        + site(message.context(), own);
            }
        }
        return null;
    }

    private long numberOf(long context, long tag) {
        Communicator comm = rank.communicatorTable().find(context);
        return Math.max(
                CollectiveTag.sequence(tag),
                comm == null ? 0 : comm.collectiveScope().numberOf(context, tag));
    }

    private String site(long context, long tag) {

        String at = checker == null ? "" : checker.siteOfCollective(context, tag);
        return at.isEmpty() ? "" : "; rank " + rank.layout().rank() + " made its call" + at;
    }

    /** At the end of Finalize, when everything has arrived: throws for a mismatch, and warns of a call left out. */
    void finish() {
        if (rank.progress().failures().any()) {
            // A death or a revocation leaves messages behind, in any program.
            return;
        }
        String mismatch = findMismatch();
        if (mismatch != null) {
            String advice = checker == null ? "; mpirun --check names the line of the call" : "";
            throw new MpiError(ErrorClass.NOT_SAME, mismatch + advice);
        }

        if (checker != null) {
            checker.requireNoMessages();
        }
        for (UnexpectedMessage message : rank.pml().unexpectedMessages()) {
            long theirs = MatchKey.tag(message.key());
            if (isCollective(message)
                    && rank.collectiveEngine().history().tagOf(message.context(), theirs) == RecentCalls.UNKNOWN) {
                rank.peers()
                        .warn("mismatched collectives: rank " + message.peer() + " called "
                                + CollectiveTag.describe(theirs, rank.peers().names()) + " on "
                                + rank.communicatorTable().nameOf(message.context())
                                + ", but this rank reached "
                                + rank.peers().names().finalizer() + " without a matching call");
                return;
            }
        }
    }
}
