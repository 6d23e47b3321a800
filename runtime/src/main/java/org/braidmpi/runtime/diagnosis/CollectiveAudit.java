package org.braidmpi.runtime.diagnosis;

import org.braidmpi.collectives.RecentCalls;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.Arrival;
import org.braidmpi.pml.Key;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Finds calls that do not match from the messages of collectives that nothing here has taken. Use it inside the gate.
 */
public final class CollectiveAudit {
    private CollectiveAudit() {}

    static boolean isCollective(Arrival message) {
        return (message.context() & (Rank.CONTEXT_STEP - 1)) == 1;
    }

    /** Says what is wrong if another rank made a different call where this one made one; or returns null. */
    public static @Nullable String findMismatch(Rank rank) {
        for (Arrival message : rank.pml().unexpectedMessages()) {
            long theirs = Key.tag(message.key());
            long own = isCollective(message)
                    ? rank.collectiveEngine().history().tagOf(message.context(), theirs)
                    : RecentCalls.UNKNOWN;
            if (own >= 0 && CollectiveTag.conflict(own, theirs)) {
                return mismatch(rank.layout().rank(), own, message.peer(), theirs) + " (collective number "
                        + (numberOf(rank, message.context(), own) + 1) + " on "
                        + rank.communicatorTable().nameOf(message.context()) + ")"
                        + site(rank, message.context(), own);
            }
        }
        return null;
    }

    private static long numberOf(Rank rank, long context, long tag) {
        Communicator comm = rank.communicatorTable().find(context);
        return Math.max(
                CollectiveTag.sequence(tag),
                comm == null ? 0 : comm.collectiveScope().numberOf(context, tag));
    }

    private static String site(Rank rank, long context, long tag) {
        Checker checker = rank.checker();
        String at = checker == null ? "" : checker.siteOfCollective(context, tag);
        return at.isEmpty() ? "" : "; rank " + rank.layout().rank() + " made its call" + at;
    }

    /** At the end of Finalize, when everything has arrived: throws for a mismatch, and warns of a call left out. */
    public static void finish(Rank rank) {
        String mismatch = findMismatch(rank);
        if (mismatch != null) {
            String advice = rank.checker() == null ? "; mpirun --check names the line of the call" : "";
            throw new MpiError(ErrorClass.NOT_SAME, mismatch + advice);
        }
        Checker checker = rank.checker();
        if (checker != null) {
            checker.requireNoMessages();
        }
        for (Arrival message : rank.pml().unexpectedMessages()) {
            long theirs = Key.tag(message.key());
            if (isCollective(message)
                    && rank.collectiveEngine().history().tagOf(message.context(), theirs) == RecentCalls.UNKNOWN) {
                rank.bml()
                        .warn("mismatched collectives: rank " + message.peer() + " called "
                                + CollectiveTag.describe(theirs) + " on "
                                + rank.communicatorTable().nameOf(message.context())
                                + ", but this rank reached Finalize without a matching call");
                return;
            }
        }
    }

    static String mismatch(int rank, long tag, int otherRank, long otherTag) {
        return "mismatched collectives: rank " + rank + " called " + CollectiveTag.describe(tag) + " where rank "
                + otherRank + " called " + CollectiveTag.describe(otherTag);
    }
}
