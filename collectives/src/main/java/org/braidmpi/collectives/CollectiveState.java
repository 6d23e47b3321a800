package org.braidmpi.collectives;

import java.util.stream.LongStream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.shm.SharedCollectives;
import org.jspecify.annotations.Nullable;

/** What one rank's collectives know about one communicator. */
public final class CollectiveState {
    /** Setting up waits for all ranks, so a collective that otherwise would not is slow to begin it. */
    private static final int ROOTED_PATIENCE = 50;

    /** Any odd number would do: its multiples differ for as long as a context has bits. */
    private static final long LAP_STRIDE = 0x9e37_79b9_7f4a_7c15L;

    /** With {@link #LAP_STRIDE}, it multiplies to 1. */
    private static final long LAP_STRIDE_INVERSE = 0xf1de_83e1_9937_733dL;

    /** The low bits of a context, which tell what it is for. */
    private static final int PURPOSE_BITS = 2;

    private final long context;
    private final long firstCall;
    private final Members members;
    private final Teams teams;
    private long calls;
    private long latestTag;

    /** Null until the ranks have set up shared memory. */
    @Nullable
    SharedCollectives shared;
    /** After how many calls they try to. */
    long sharedSegmentDue = Long.MAX_VALUE;

    /** The peer behind each rank. The ranks of a remote group follow those of the local one. */
    public interface Members {
        int peer(int member);
    }

    CollectiveState(long context, Members members, Teams teams, long firstCall) {
        this.firstCall = firstCall;
        calls = firstCall;
        this.context = context;
        this.members = members;
        this.teams = teams;
    }

    /**
     * For messages among some of the ranks during the next call, which needs a tag that the call itself does not use.
     */
    CollectiveState narrowedTo(Team team) {
        Members some = new Members() {
            @Override
            public int peer(int member) {
                return members.peer(team.member(member));
            }
        };
        return new CollectiveState(context, some, new Teams(team.rank(), team.size(), 0, null), calls);
    }

    /** The context of the first collectives' messages. */
    public long context() {
        return context;
    }

    /**
     * The context of the messages of the call with this number. A tag has room only for the number's low bits, so each
     * lap of those has a context of its own, which is as unlikely to be another's as those of two jobs are.
     */
    public long contextOf(long call) {
        return context + ((call >>> CollectiveTag.SEQUENCE_BITS) * LAP_STRIDE << PURPOSE_BITS);
    }

    /** The contexts of the calls that may be in flight, here or at a rank that is ahead. */
    public LongStream contextsInUse() {
        long lap = 1L << CollectiveTag.SEQUENCE_BITS;
        return LongStream.of(Math.max(0, calls - lap / 2), calls + lap / 2).map(this::contextOf);
    }

    /** For reports: the number of the call that sends such a message, or -1 if it is another communicator's. */
    public long numberOf(long messageContext, long tag) {
        long lap = (messageContext - context) * LAP_STRIDE_INVERSE >>> PURPOSE_BITS;
        return lap > (calls >>> CollectiveTag.SEQUENCE_BITS) + Integer.MAX_VALUE
                ? -1
                : lap << CollectiveTag.SEQUENCE_BITS | CollectiveTag.sequence(tag);
    }

    public Teams teams() {
        return teams;
    }

    /** How many collectives this rank has called. */
    public long calls() {
        return calls - firstCall;
    }

    long nextNumber() {
        return calls;
    }

    int peer(int member) {
        return members.peer(member);
    }

    /** The tag of the last call. */
    public long latestTag() {
        return latestTag;
    }

    /** Whether the next call, of a kind that shared segments offer, is one at which all ranks try to set one up. */
    boolean isSharedSegmentDue(CollectiveKind kind) {
        return (kind.hasRoot() ? calls() / ROOTED_PATIENCE : calls()) >= sharedSegmentDue;
    }

    long nextTag(Call call, CallForm form) {
        return CollectiveTag.of(calls, call.kind(), form, call.root());
    }

    /** Gives a call its place in the communicator's order. */
    void admit(long tag) {
        if (shared != null) {
            shared.sharedSegment().begin(calls, tag);
        }
        latestTag = tag;
        calls++;
    }
}
