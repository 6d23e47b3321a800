package org.braidmpi.runtime.values;

import java.util.Objects;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * Works out the blocks of a gather, a scatter or an all-to-all from the lengths of its two buffers, and checks that
 * they fit. A rank that has only one buffer gives it for both.
 */
public final class MemoryBlocks {
    private MemoryBlocks() {}

    /** All blocks have one length. */
    public static void even(
            CollectiveCalls calls,
            Communicator comm,
            CollectiveKind kind,
            boolean isRoot,
            Memory out,
            Memory in,
            boolean inPlace) {
        long block = out.count();
        if (kind.isAllToAll() || (kind.scatters() && isRoot)) {
            block = Sequences.equalShare("values", out.count(), ValueExchange.blocksSent(comm, kind));
        }
        if (isRoot || !kind.hasRoot()) {
            in.requireRoom("memory", out, block * ValueExchange.blocksReceived(comm, kind, comm.ownRank()));
        }
        if (kind.scatters() && isRoot && in.count() != block) {
            // The other ranks know the length of a share only from their memory.
            throw new MpiError(
                    ErrorClass.COUNT, "memory has " + in.count() + " elements, but a rank's share has " + block);
        }
        calls.sending(inPlace ? CollectiveCalls.IN_PLACE : out.buffer(), out.offset(), block, out.type());
        calls.receiving(in.buffer(), in.offset(), block, in.type());
    }

    /** Counts are in items, which are the rows of a nested array. */
    public static void uneven(
            CollectiveCalls calls,
            Communicator comm,
            CollectiveKind kind,
            boolean isRoot,
            Memory out,
            long @Nullable [] sendCounts,
            Memory in,
            long @Nullable [] receiveCounts) {
        int ranks = comm.local().size();
        boolean both = kind.isAllToAll();
        long ownBlock = out.count();
        if (both || (kind.scatters() && isRoot)) {
            long[] counts = Sequences.requireCover(both ? "sendCounts" : "counts", sendCounts, ranks, out.items());
            ownBlock = counts[comm.ownRank()] * out.itemSize();
            calls.sending(out.buffer(), out.offset(), counts, out.itemSize(), out.type());
        } else {
            calls.sending(out.buffer(), out.offset(), ownBlock, out.type());
        }
        if (kind.scatters() || (kind.hasRoot() && !isRoot)) {
            in.requireRoom("memory", out, ownBlock);
            calls.receiving(in.buffer(), in.offset(), ownBlock, in.type());
            return;
        }
        String name = both ? "receiveCounts" : "counts";
        in.requireRoom("memory", out, Sequences.sum(name, receiveCounts, ranks) * in.itemSize());
        long[] counts = Objects.requireNonNull(receiveCounts);
        if (counts[comm.ownRank()] * in.itemSize() != ownBlock) {
            throw new MpiError(
                    ErrorClass.COUNT,
                    name + "[" + comm.ownRank() + "] is " + counts[comm.ownRank()] + ", but this rank sends itself "
                            + ownBlock + " elements");
        }
        calls.receiving(in.buffer(), in.offset(), counts, in.itemSize(), in.type());
    }
}
