package org.braidmpi.runtime.io;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * A collective read or write. The ranks compare what they want, merge it or go each alone, and at the end agree on the
 * outcome. So every rank's bytes are in the file when the call is done at any rank.
 */
final class CollectiveAccess extends StepSequence {
    private final FileGroup group;
    private final Disk disk;
    private final Aggregators aggregators;
    /** Set for an ordered access, which takes its position from here. */
    private final @Nullable SharedPointer pointer;

    private final AccessExtents extents;
    private FileAccess access;
    private long fileSize;
    private long moved;

    CollectiveAccess(
            FileGroup group, Disk disk, Aggregators aggregators, FileAccess access, @Nullable SharedPointer pointer) {
        this.group = group;
        this.disk = disk;
        this.aggregators = aggregators;
        this.access = access;
        this.pointer = pointer;
        extents = new AccessExtents(group.size());
    }

    @Override
    public long bytes() {
        return moved;
    }

    @Override
    void first() {
        if (pointer == null) {
            startExtents();
            return;
        }
        long[] all = new long[2 * group.size()];
        expect(group.startGather(new long[] {pointer.known(), access.bytes()}, all));
        then(() -> takeTurn(pointer, all));
    }

    private void takeTurn(SharedPointer shared, long[] knownAndBytes) {
        long start = 0;
        long before = 0;
        long total = 0;
        for (int rank = 0; rank < group.size(); rank++) {
            start = Math.max(start, knownAndBytes[2 * rank]);
            before = rank == group.rank() ? total : before;
            total += knownAndBytes[2 * rank + 1];
        }
        shared.restart(start + total);
        try {
            access = access.at(start + before);
        } catch (MpiError e) {
            fail(e);
            access = new FileAccess(access.writing(), access.view(), 0, new UserData(null, 0, Type.BYTE, false), false);
        }
        startExtents();
    }

    private void startExtents() {
        if (!access.writing()) {
            onDisk(() -> fileSize = disk.size());
        }
        expect(extents.start(group, access, aggregators.form(), fileSize));
        then(this::transfer);
    }

    private void transfer() {
        if (extents.isMixed()) {
            fail(new MpiError(ErrorClass.NOT_SAME, "some ranks came to read and others to write"));
            complete();
        } else if (extents.isWorthMerging()) {
            TwoPhase merged = new TwoPhase(this, group, disk, access, extents, aggregators, this::agree);
            moved = merged.bytes();
            merged.start();
        } else {
            BlockPool.Block scratch = group.blocks().take(access.scratchBytes());
            onDisk(() -> moved = access.run(disk, scratch));
            group.blocks().give(scratch);
            agree();
        }
    }

    private void agree() {
        long[] outcome = group.outcome(error());
        expect(group.startMax(outcome));
        then(() -> {
            MpiError failure = group.failureIn(outcome);
            if (failure != null) {
                fail(failure);
                moved = 0;
            }
            complete();
        });
    }
}
