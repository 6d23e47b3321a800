package org.braidmpi.runtime.io;

import java.nio.ByteBuffer;
import org.braidmpi.datatype.memory.BlockPool.Block;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Runs;

/** One rank's read or write, and how it is done without the other ranks. It touches no state of the rank. */
record FileAccess(boolean writing, FileLayout view, long position, UserData payload, boolean atomic) {
    private static final int STAGE_BYTES = 256 << 10;
    /** Reading through a gap of up to this many bytes is cheaper than another system call. */
    private static final int CHEAP_GAP_BYTES = 4096;

    long bytes() {
        return payload.bytes();
    }

    FileAccess at(long otherPosition) {
        view.checkRange(otherPosition, bytes());
        return new FileAccess(writing, view, otherPosition, payload, atomic);
    }

    /** The scratch memory that {@link #run} needs. */
    int scratchBytes() {
        return writing || view.filetype().isContiguous() ? (int) Math.min(bytes(), STAGE_BYTES) : 2 * STAGE_BYTES;
    }

    /** Returns the bytes moved, which are fewer than asked only if a read meets the end of the file. */
    long run(Disk disk, Block scratch) {
        if (bytes() == 0) {
            return 0;
        }
        long low = view.low(position, bytes());
        return disk.guarded(low, view.high(position, bytes()) - low, writing, atomic, () -> transfer(disk, scratch));
    }

    private long transfer(Disk disk, Block scratch) {
        if (!writing && !view.filetype().isContiguous() && view.ascends(position, bytes()) && hasCheapGaps()) {
            return sieve(disk, scratch);
        }
        Runs runs = view.runsFrom(position);
        ByteBuffer direct = payload.direct();
        if (direct != null) {
            return transferRuns(disk, runs, direct, 0, direct.capacity());
        }
        Region region = scratch.region();
        long done = 0;
        while (done < bytes()) {
            int step = (int) Math.min(bytes() - done, STAGE_BYTES);
            if (writing) {
                payload.copy(true, done, region, scratch.offset(), step);
            }
            int moved = transferRuns(disk, runs, region.bytes(), scratch.offset(), step);
            if (!writing) {
                payload.copy(false, done, region, scratch.offset(), moved);
            }
            done += moved;
            if (moved < step) {
                break;
            }
        }
        return done;
    }

    /** One system call for each stretch of runs that touch. Gaps are never written: they may be another rank's. */
    private int transferRuns(Disk disk, Runs runs, ByteBuffer packed, int offset, int bytes) {
        for (int done = 0; done < bytes; ) {
            long address = runs.offset();
            int length = 0;
            do {
                int piece = (int) Math.min(runs.length(), bytes - done - length);
                runs.advance(piece);
                length += piece;
            } while (done + length < bytes && runs.offset() == address + length);
            if (writing) {
                disk.write(address, packed, offset + done, length);
            } else {
                int got = disk.read(address, packed, offset + done, length);
                if (got < length) {
                    return done + got;
                }
            }
            done += length;
        }
        return bytes;
    }

    private boolean hasCheapGaps() {
        long gaps = view.high(position, bytes()) - view.low(position, bytes()) - bytes();
        return gaps > 0 && gaps / (bytes() / view.typicalPiece(position, bytes())) <= CHEAP_GAP_BYTES;
    }

    /** Reads whole stretches of the file, gaps and all, and picks the visible bytes out. */
    private long sieve(Disk disk, Block scratch) {
        Region region = scratch.region();
        int stage = scratch.offset();
        int window = stage + STAGE_BYTES;
        long end = position + bytes();
        long high = view.high(position, bytes());
        Cursor visible = new Cursor();
        long at = position;
        while (at < end) {
            long address = view.address(at);
            int wanted = (int) Math.min(high - address, STAGE_BYTES);
            int got = disk.read(address, region.bytes(), window, wanted);
            int found = (int) (view.firstAt(address + got, at, end) - at);
            view.bind(visible, region, address - window, at, found).read(region, stage, found);
            payload.copy(false, at - position, region, stage, found);
            at += found;
            if (got < wanted) {
                break;
            }
        }
        return at - position;
    }
}
