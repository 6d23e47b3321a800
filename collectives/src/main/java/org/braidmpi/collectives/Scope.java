package org.braidmpi.collectives;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.shm.SharedCollectives;
import org.jspecify.annotations.Nullable;

/** What one rank's collectives know about one communicator. */
public final class Scope {
    /** Setting up waits for all ranks, so a collective that otherwise would not is slow to begin it. */
    private static final int ROOTED_PATIENCE = 50;

    private final long context;
    private final Members members;
    private final Teams teams;
    private long calls;
    private long latestTag;

    /** Null until the ranks have set up shared memory. */
    @Nullable
    SharedCollectives shared;
    /** After how many calls they try to. */
    long boardDue = Long.MAX_VALUE;

    /** The peer behind each rank. The ranks of a remote group follow those of the local one. */
    public interface Members {
        int peer(int member);
    }

    Scope(long context, Members members, Teams teams) {
        this.context = context;
        this.members = members;
        this.teams = teams;
    }

    /** The context of the collectives' messages. */
    public long context() {
        return context;
    }

    public Teams teams() {
        return teams;
    }

    /** How many collectives this rank has called. */
    public long calls() {
        return calls;
    }

    int peer(int member) {
        return members.peer(member);
    }

    /** The tag of the last call. */
    public long latestTag() {
        return latestTag;
    }

    /** Whether the next call, of a kind that boards offer, is one at which all ranks try to set one up. */
    boolean isBoardDue(CollectiveKind kind) {
        return (kind.hasRoot() ? calls / ROOTED_PATIENCE : calls) >= boardDue;
    }

    long nextTag(Call call, CallForm form) {
        return CollectiveTag.of(calls, call.kind(), form, call.root());
    }

    /** Gives a call its place in the communicator's order. */
    void admit(long tag) {
        if (shared != null) {
            shared.board().begin(calls, tag);
        }
        latestTag = tag;
        calls++;
    }
}
