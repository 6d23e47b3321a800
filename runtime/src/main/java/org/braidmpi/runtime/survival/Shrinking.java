package org.braidmpi.runtime.survival;

import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.PendingCommunicator;

/** MPI's shrink, blocking or not: an agreement on who is dead, and on a context for the rest. */
final class Shrinking extends PendingCommunicator implements Operation.Listener {
    private final Communicator parent;
    private final AgreementRun run;

    Shrinking(Communicator parent, Agreements agreements) {
        this.parent = parent;
        begin();
        run = agreements.start(parent, 0);
        run.whenDone(this);
    }

    @Override
    public void onDone(Operation done) {
        make(() -> {
            Group local = survivors(parent.local());
            Group remote = parent.isInter() ? survivors(parent.remote()) : local;
            return remote.size() == 0 ? null : parent.child(run.value().context(), local, remote);
        });
        complete();
    }

    private Group survivors(Group group) {
        return Group.of(group.peers()
                .filter(peer -> !run.value().dead().get(run.members().rankOf(peer)))
                .toArray());
    }

    @Override
    public ErrorScope scope() {
        return parent;
    }

    @Override
    public void tellNeeds(Needs needs) {
        run.tellNeeds(needs);
    }

    @Override
    public String awaited() {
        return "the other ranks of " + parent + " to call shrink";
    }
}
