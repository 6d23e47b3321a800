package org.braidmpi.collectives;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.call.Teams;

/** What one rank's collectives know about one communicator. */
public final class Scope {
    private final long context;
    private final Members members;
    private final Teams teams;
    private long calls;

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

    /** Gives the call its place in the communicator's order, and returns its tag. */
    long admit(Call call, CallForm form) {
        return CollectiveTag.of(calls++, call.kind(), form, call.root());
    }
}
