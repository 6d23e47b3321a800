package org.braidmpi.collectives.shm;

import java.lang.invoke.VarHandle;
import org.braidmpi.base.CallNames;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.pml.MatchKey;

/**
 * Each rank's last calls, where the others can read them. Records carry a digest of all calls so far, so ranks that
 * once disagreed find out when one next reads from the other, or when both have left, even if neither read anything in
 * that call.
 */
final class CallHistory {
    /** Tells an entry from the zero of one that was never written. */
    private static final long WRITTEN = 1L << 62;

    /** Between the tag and that bit, an entry has the bits of the call's number that the tag lacks. */
    private static final long LAP_MASK = WRITTEN - (1L << MatchKey.TAG_BITS);

    /** A rank's "left" word: its last digest is there, but it is still reading; and then, it is not. */
    private static final long LEAVING = 1;

    private static final long GONE = 2;

    /** As a rank's last digest: a death or a revocation has cut its calls short. */
    private static final long ANY_DIGEST = -1;

    private final Region memory;
    private final int rank;
    private final int ranks;
    private final Team team;
    private final CallNames names;
    private long latest;

    private long digest;
    private boolean conflict;

    CallHistory(Region memory, Team team, CallNames names) {
        this.names = names;
        this.memory = memory;
        this.team = team;
        this.rank = team.rank();
        this.ranks = team.size();
    }

    /** Returns the new digest. */
    long add(long call, long tag) {
        latest = call;
        memory.putLongRelease(SegmentLayout.history(rank, call), tag | lapOf(call) | WRITTEN);
        digest = (digest ^ tag ^ digest >>> 31) * 0x9e37_79b9_7f4a_7c15L + 1;
        return digest;
    }

    /** Whether the other rank is in, or has just made, another call in place of this rank's latest. */
    boolean conflictsWith(int other) {
        conflict |= differ(other, latest);
        return conflict;
    }

    boolean hasConflict() {
        return conflict;
    }

    /** The last to leave sees all the others, since each stores its mark before it looks. */
    void leave(boolean inStep) {
        int own = SegmentLayout.control(rank);
        memory.putLong(own + SegmentLayout.LAST_DIGEST, inStep ? digest : ANY_DIGEST);
        memory.putLongRelease(own + SegmentLayout.LEFT, LEAVING);
        VarHandle.fullFence();
        for (int other = 0; other < ranks && inStep; other++) {
            int theirs = SegmentLayout.control(other);
            if (memory.getLongAcquire(theirs + SegmentLayout.LEFT) != 0
                    && memory.getLong(theirs + SegmentLayout.LAST_DIGEST) != ANY_DIGEST
                    && memory.getLong(theirs + SegmentLayout.LAST_DIGEST) != digest) {
                throw mismatchWith(other);
            }
        }
    }

    /** After {@link #leave}: this rank will not touch the memory again. */
    void letGo() {
        memory.putLongRelease(SegmentLayout.control(rank) + SegmentLayout.LEFT, GONE);
    }

    static boolean hasGone(Region memory, int rank) {
        return memory.getLongAcquire(SegmentLayout.control(rank) + SegmentLayout.LEFT) == GONE;
    }

    MpiError mismatchWith(int other) {
        conflict = false;
        for (long call = Math.max(0, latest - SegmentLayout.HISTORY_LENGTH + 1); call <= latest; call++) {
            if (differ(other, call)) {
                return mismatch("rank " + team.member(rank) + " called " + describe(entry(rank, call))
                        + " where rank "
                        + team.member(other) + " called " + describe(entry(other, call))
                        + ", as collective number "
                        + (call + 1) + " of the communicator");
            }
        }
        for (int who : new int[] {rank, other}) {
            long call = who == rank ? latest : latest + 1;
            long theirs = entry(who == rank ? other : rank, call);
            long made = entry(who, call);
            if (isFor(made, call) && !isFor(theirs, call)) {
                return mismatch("rank " + team.member(who) + " called " + describe(made)
                        + " as collective number " + (call + 1) + " of the communicator, but rank "
                        + team.member(rank + other - who) + " never did");
            }
        }
        return mismatch("ranks " + team.member(rank) + " and " + team.member(other)
                + " have not called the same collectives on the communicator");
    }

    String describe(long tag) {
        return CollectiveTag.describe(tag, names);
    }

    static MpiError mismatch(String what) {
        return new MpiError(
                ErrorClass.NOT_SAME,
                "mismatched collectives: " + what
                        + "; all ranks must call the same ones in the same order, with the same root");
    }

    private boolean differ(int other, long call) {
        long own = entry(rank, call);
        long theirs = entry(other, call);
        return isFor(own, call) && isFor(theirs, call) && CollectiveTag.conflict(own, theirs);
    }

    private static boolean isFor(long entry, long call) {
        return entry != 0
                && (entry & LAP_MASK) == lapOf(call)
                && CollectiveTag.sequence(entry) == (call & CollectiveTag.SEQUENCE_MASK);
    }

    private static long lapOf(long call) {
        return call >>> CollectiveTag.SEQUENCE_BITS << MatchKey.TAG_BITS & LAP_MASK;
    }

    private long entry(int who, long call) {
        return memory.getLongAcquire(SegmentLayout.history(who, call));
    }
}
