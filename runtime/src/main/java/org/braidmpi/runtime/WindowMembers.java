package org.braidmpi.runtime;

import java.util.Arrays;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.rma.Members;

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
        int[] lengths = new int[size()];
        collectives.allGather(
                CallForm.BLOCKING, communicator, new int[] {own.length}, 0, 1, Type.INT, lengths, 0, 1, Type.INT);
        int[] starts = new int[size() + 1];
        for (int rank = 0; rank < lengths.length; rank++) {
            starts[rank + 1] = starts[rank] + lengths[rank];
        }
        byte[] all = new byte[starts[size()]];
        collectives.allGatherv(
                CallForm.BLOCKING, communicator, own, 0, own.length, Type.BYTE, all, 0, lengths, starts, Type.BYTE);
        byte[][] parts = new byte[size()][];
        for (int rank = 0; rank < parts.length; rank++) {
            parts[rank] = Arrays.copyOfRange(all, starts[rank], starts[rank + 1]);
        }
        return parts;
    }

    void release() {
        communicator.free();
    }
}
