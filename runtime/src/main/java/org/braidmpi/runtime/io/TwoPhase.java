package org.braidmpi.runtime.io;

import java.util.BitSet;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.BlockPool.Block;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Runs;
import org.jspecify.annotations.Nullable;

/**
 * A merged read or write. The file's range is cut into chunks, which are dealt to the aggregators round by round. An
 * aggregator receives each rank's share of its chunk through that rank's view, so that the pieces fall into place as
 * they arrive, and then writes the chunk in one call. A read goes the other way.
 */
final class TwoPhase {
    private static final int SHORTEST_CHUNK_BYTES = 64 << 10;
    /** Bounds the memory in which a rank converts its share of one round. */
    private static final int LONGEST_CONVERTED_ROUND_BYTES = 64 << 20;

    private final StepSequence steps;
    private final FileGroup group;
    private final Disk disk;
    private final FileAccess access;
    private final AccessExtents extents;
    private final Aggregators aggregators;
    private final Runnable done;
    private final long high;
    private final int chunkBytes;
    /** The bytes of this rank's chunk that some rank writes. */
    private final BitSet covered = new BitSet();

    /** Where each rank's share of this rank's chunk begins and ends, in positions of its view. */
    private final long[] firsts;

    private final long[] ends;
    private long roundStart;
    private long chunkStart;
    private @Nullable Block chunk;
    /** This rank's share of the round in the file's representation, if memory has another. */
    private @Nullable Block converted;

    TwoPhase(
            StepSequence steps,
            FileGroup group,
            Disk disk,
            FileAccess access,
            AccessExtents extents,
            Aggregators aggregators,
            Runnable done) {
        this.steps = steps;
        this.group = group;
        this.disk = disk;
        this.access = access;
        this.extents = extents;
        this.aggregators = aggregators;
        this.done = done;
        high = extents.high();
        long evenShare = Math.max(
                SHORTEST_CHUNK_BYTES, Long.highestOneBit(Math.max(0, high - extents.low()) / aggregators.count()));
        long most = access.view().external() ? LONGEST_CONVERTED_ROUND_BYTES / aggregators.count() : Integer.MAX_VALUE;
        chunkBytes = (int) Math.min(aggregators.chunkBytes(), Math.min(evenShare, most));
        roundStart = extents.low() / chunkBytes * chunkBytes;
        firsts = new long[aggregators.ownIndex() < 0 ? 0 : group.size()];
        ends = new long[firsts.length];
    }

    /** The bytes of this rank that are moved. */
    long bytes() {
        return ownFirstAt(high) - access.position();
    }

    void start() {
        aggregators.shareViews(extents, steps);
        steps.then(this::startRound);
    }

    private void startRound() {
        if (roundStart >= high) {
            done.run();
            return;
        }
        if (firsts.length > 0) {
            serveChunk();
        }
        long first = ownFirstAt(roundStart);
        int bytes = access.payload().isConverted() ? (int) (ownFirstAt(roundEnd()) - first) : 0;
        converted = bytes == 0 ? null : group.blocks().take(bytes);
        if (access.writing()) {
            convert();
        }
        long from = first;
        for (int index = 0; index < aggregators.count(); index++) {
            long to = ownFirstAt(roundStart + (index + 1L) * chunkBytes);
            if (to > from) {
                moveOwn(aggregators.rank(index), first, from, to - from);
            }
            from = to;
        }
        steps.then(this::endRound);
    }

    private void moveOwn(int aggregator, long firstOfRound, long position, long bytes) {
        Block copy = converted;
        Consumer<Cursor> share = copy == null
                ? cursor -> access.payload().bind(cursor).narrow(position - access.position(), bytes)
                : cursor -> cursor.bindBytes(copy.region(), copy.offset() + position - firstOfRound, bytes);
        steps.expect(group.startMove(access.writing(), aggregator, share));
    }

    private void serveChunk() {
        chunkStart = roundStart + (long) aggregators.ownIndex() * chunkBytes;
        long chunkEnd = Math.min(high, chunkStart + chunkBytes);
        if (chunkStart >= chunkEnd) {
            return;
        }
        boolean wanted = false;
        for (int rank = 0; rank < firsts.length; rank++) {
            FileLayout view = aggregators.viewOf(rank, extents);
            firsts[rank] = extents.firstAt(rank, view, chunkStart);
            ends[rank] = extents.firstAt(rank, view, chunkEnd);
            wanted |= ends[rank] > firsts[rank];
        }
        if (!wanted) {
            return;
        }
        Block block = group.blocks().take(chunkBytes);
        chunk = block;
        if (!access.writing()) {
            steps.onDisk(() -> readChunk(block, Math.max(chunkStart, extents.low()), chunkEnd));
        }
        for (int rank = 0; rank < firsts.length; rank++) {
            FileLayout view = aggregators.viewOf(rank, extents);
            long position = firsts[rank];
            long bytes = ends[rank] - position;
            if (bytes > 0) {
                steps.expect(group.startMove(
                        !access.writing(),
                        rank,
                        cursor -> view.bind(cursor, block.region(), chunkStart - block.offset(), position, bytes)));
            }
        }
    }

    private void endRound() {
        Block block = chunk;
        if (block != null) {
            if (access.writing() && steps.error() == null) {
                steps.onDisk(() -> writeChunk(block));
            }
            group.blocks().give(block);
            chunk = null;
        }
        if (!access.writing()) {
            convert();
        }
        if (converted != null) {
            group.blocks().give(converted);
        }
        roundStart = roundEnd();
        startRound();
    }

    private void convert() {
        if (converted != null) {
            long first = ownFirstAt(roundStart);
            int bytes = (int) (ownFirstAt(roundEnd()) - first);
            access.payload()
                    .copy(access.writing(), first - access.position(), converted.region(), converted.offset(), bytes);
        }
    }

    private void readChunk(Block block, long from, long to) {
        int bytes = (int) (to - from);
        if (disk.readGuarded(from, block.region().bytes(), block.offset() + (int) (from - chunkStart), bytes) < bytes) {
            throw new MpiError(ErrorClass.IO, "the file became shorter while it was being read");
        }
    }

    /** Gaps are left alone, not read and written back: another rank may be writing them on its own. */
    private void writeChunk(Block block) {
        covered.clear();
        for (int rank = 0; rank < firsts.length; rank++) {
            if (ends[rank] > firsts[rank]) {
                cover(aggregators.viewOf(rank, extents).runsFrom(firsts[rank]), ends[rank] - firsts[rank]);
            }
        }
        disk.guarded(chunkStart, covered.length(), true, false, () -> {
            for (int from = covered.nextSetBit(0); from >= 0; ) {
                int to = covered.nextClearBit(from);
                disk.write(chunkStart + from, block.region().bytes(), block.offset() + from, to - from);
                from = covered.nextSetBit(to);
            }
            return covered.length();
        });
    }

    private void cover(Runs runs, long bytes) {
        for (long left = bytes; left > 0; ) {
            int length = (int) Math.min(left, runs.length());
            int from = (int) (runs.offset() - chunkStart);
            covered.set(from, from + length);
            runs.advance(length);
            left -= length;
        }
    }

    private long roundEnd() {
        return roundStart + (long) aggregators.count() * chunkBytes;
    }

    private long ownFirstAt(long address) {
        return extents.firstAt(group.rank(), access.view(), Math.min(address, high));
    }
}
