package org.braidmpi.runtime.window;

import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.osc.Members;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.survival.Survival;

/** The ranks of a window, with a communicator of their own so that its fences never meet the user's collectives. */
final class WindowMembers implements Members {
    private final Communicator communicator;
    private final CollectiveCalls collectives;
    private final Survival survival;

    /** Collective. */
    WindowMembers(Communicator parent, Survival survival) {
        this.survival = survival;
        collectives = parent.rank().collectives();
        communicator = survival.beginChild(parent, "a window");
    }

    Group group() {
        return communicator.local();
    }

    @Override
    public int size() {
        return group().size();
    }

    @Override
    public int ownRank() {
        return communicator.ownRank();
    }

    @Override
    public int peer(int rank) {
        return group().peer(rank);
    }

    @Override
    public void barrier() {
        collectives.barrier(CallForm.BLOCKING, communicator);
    }

    @Override
    public long context() {
        return communicator.context();
    }

    /** A barrier could succeed at some members and fail at others, and those would not know when to release. */
    @Override
    public void part(Runnable release) {
        if (!survival.outlivesDeaths()) {
            // If it was revoked while it was made, a member may never come, and its memory stays until Finalize.
            if (Communicators.survive(this::barrier) == null) {
                release.run();
            }
            return;
        }
        Operation agreement = survival.meet(communicator);
        agreement.whenDone(done -> release.run());
        Progress progress = communicator.rank().progress();
        progress.await(new Condition() {
            @Override
            public boolean isDone() {
                return agreement.isDone() || progress.failures().ofContext(context()) != null;
            }

            @Override
            public void tellNeeds(Needs needs) {
                agreement.tellNeeds(needs);
            }

            @Override
            public String awaited() {
                return "the other members to free the window";
            }
        });
    }

    @Override
    public byte[][] allGather(byte[] own) {
        return Communicators.allGatherBytes(communicator, own);
    }

    void release() {
        communicator.free();
    }
}
