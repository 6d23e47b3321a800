package org.braidmpi.runtime.window;

import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.osc.Members;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;

/** The ranks of a window, with a communicator of their own so that its fences never meet the user's collectives. */
final class WindowMembers implements Members {
    private final Communicator communicator;
    private final CollectiveCalls collectives;

    /** Collective. */
    WindowMembers(Communicator parent) {
        collectives = parent.rank().collectives();
        communicator = Communicators.sibling(parent);
        communicator.setName("a window");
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
    public byte[][] allGather(byte[] own) {
        return Communicators.allGatherBytes(communicator, own);
    }

    void release() {
        communicator.free();
    }
}
