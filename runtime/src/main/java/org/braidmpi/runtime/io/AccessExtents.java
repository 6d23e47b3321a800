package org.braidmpi.runtime.io;

import org.braidmpi.bml.progress.Operation;
import org.jspecify.annotations.Nullable;

/** What every rank brings to one collective access. All see the same table, and so come to the same decisions. */
final class AccessExtents {
    private static final int WRITING = 0;
    private static final int POSITION = 1;
    private static final int BYTES = 2;
    private static final int LOW = 3;
    private static final int HIGH = 4;
    /** About how many runs the bytes make, or -1 if this access cannot be merged. */
    private static final int PIECES = 5;

    private static final int DISPLACEMENT = 6;
    private static final int FORM_BYTES = 7;
    private static final int FILE_SIZE = 8;
    private static final int COLUMNS = 9;

    /** A piece this long is worth its own system call. */
    private static final int LONG_PIECE_BYTES = 32 << 10;
    /** Rounds are spent on gaps too, so a range may be at most this many times its data. */
    private static final int SPARSEST = 64;

    private static final long MOST_FORM_BYTES = 64 << 20;

    private final int ranks;
    private final long[] table;

    AccessExtents(int ranks) {
        this.ranks = ranks;
        table = new long[ranks * COLUMNS];
    }

    /** {@code form} is the filetype's wire form, if it has one. */
    Operation start(FileGroup group, FileAccess access, byte @Nullable [] form, long fileSize) {
        long[] row = new long[COLUMNS];
        FileLayout view = access.view();
        row[WRITING] = access.writing() ? 1 : 0;
        row[POSITION] = access.position();
        row[BYTES] = access.bytes();
        row[DISPLACEMENT] = view.displacement();
        row[FORM_BYTES] = form == null ? 0 : form.length;
        row[FILE_SIZE] = fileSize;
        if (form == null
                || access.atomic()
                || (access.bytes() > 0 && !view.ascends(access.position(), access.bytes()))) {
            row[PIECES] = -1;
        } else if (access.bytes() > 0) {
            row[LOW] = view.low(access.position(), access.bytes());
            row[HIGH] = view.high(access.position(), access.bytes());
            boolean oneRun = row[HIGH] - row[LOW] == access.bytes();
            row[PIECES] = oneRun ? 1 : access.bytes() / view.typicalPiece(access.position(), access.bytes());
        }
        return group.startGather(row, table);
    }

    /** Whether some ranks came to read and others to write. */
    boolean isMixed() {
        return sum(WRITING) % ranks != 0;
    }

    /** Whether the pieces are short, and those of different ranks interleave or fill their range. */
    boolean isWorthMerging() {
        int active = 0;
        for (int rank = 0; rank < ranks; rank++) {
            if (cell(rank, PIECES) < 0) {
                return false;
            }
            active += bytes(rank) > 0 ? 1 : 0;
        }
        long range = greatest(HIGH) - low();
        return active > 1
                && sum(BYTES) / sum(PIECES) < LONG_PIECE_BYTES
                && range / SPARSEST <= sum(BYTES)
                && sum(HIGH) - sum(LOW) >= range
                && sum(FORM_BYTES) <= MOST_FORM_BYTES;
    }

    /** The lowest address of any rank. */
    long low() {
        long low = Long.MAX_VALUE;
        for (int rank = 0; rank < ranks; rank++) {
            low = bytes(rank) > 0 ? Math.min(low, cell(rank, LOW)) : low;
        }
        return low;
    }

    /** One past the highest address of any rank; for a read, at most the size that the last to come found. */
    long high() {
        return cell(0, WRITING) != 0 ? greatest(HIGH) : Math.min(greatest(HIGH), greatest(FILE_SIZE));
    }

    long displacement(int rank) {
        return cell(rank, DISPLACEMENT);
    }

    int formBytes(int rank) {
        return (int) cell(rank, FORM_BYTES);
    }

    /** The first of a rank's positions that lies at or above an address, or else the end of them. */
    long firstAt(int rank, FileLayout view, long address) {
        long first = cell(rank, POSITION);
        if (address <= cell(rank, LOW)) {
            return first;
        }
        return address >= cell(rank, HIGH) ? first + bytes(rank) : view.firstAt(address, first, first + bytes(rank));
    }

    private long bytes(int rank) {
        return cell(rank, BYTES);
    }

    private long cell(int rank, int column) {
        return table[rank * COLUMNS + column];
    }

    private long sum(int column) {
        long sum = 0;
        for (int rank = 0; rank < ranks; rank++) {
            sum += cell(rank, column);
        }
        return sum;
    }

    private long greatest(int column) {
        long greatest = 0;
        for (int rank = 0; rank < ranks; rank++) {
            greatest = Math.max(greatest, cell(rank, column));
        }
        return greatest;
    }
}
