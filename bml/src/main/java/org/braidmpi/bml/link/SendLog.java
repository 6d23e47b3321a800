package org.braidmpi.bml.link;

import java.util.Objects;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.route.Loan;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.BlockPool.Block;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The fragments of one stream that the peer has not acknowledged. A position counts the bytes of all records since the
 * stream began, and both ends count alike.
 *
 * <pre>
 * record:  0 length | 4 kind | 8 h0 | 16 h1 | 24 h2 | 32 payload, padded to a multiple of 8
 * </pre>
 */
final class SendLog {
    static final int HEADER_BYTES = 32;
    static final int KIND = 4;
    static final int H0 = 8;
    static final int H1 = 16;
    static final int H2 = 24;

    private static final int PAGE_BYTES = 32 << 10;

    private final BlockPool blocks;
    private final Run none = new Run();
    private Run oldest = none;
    private Run newest = none;
    private @Nullable Run spare;
    private long acknowledged;
    private long end;

    /** Consecutive bytes of the log: a block's first, or one lent payload. */
    private static final class Run {
        long start;
        int length;

        /** What may still be appended. */
        int room;

        @Nullable
        Block block;

        @Nullable
        Loan loan;

        long lentFrom;

        @Nullable
        Run next;
    }

    SendLog(BlockPool blocks) {
        this.blocks = blocks;
    }

    static int recordBytes(int payload) {
        return HEADER_BYTES + ((payload + 7) & -8);
    }

    long acknowledged() {
        return acknowledged;
    }

    long end() {
        return end;
    }

    /** Starts a record. Its payload must follow, by {@link #copy} or {@link #borrow}. */
    void begin(int kind, long h0, long h1, long h2, int length) {
        Run page = newest.room >= HEADER_BYTES ? newest : addPage();
        Block block = Objects.requireNonNull(page.block);
        Region bytes = block.region();
        int at = block.offset() + page.length;
        bytes.putInt(at, length);
        bytes.putInt(at + KIND, kind);
        bytes.putLong(at + H0, h0);
        bytes.putLong(at + H1, h1);
        bytes.putLong(at + H2, h2);
        grow(page, HEADER_BYTES);
    }

    /** The payload is the last {@code length} bytes that the endpoint took from the cursor. */
    void copy(Cursor data, int length, Endpoint sentBy) {
        long after = data.position();
        boolean packed = !data.isContiguous();
        data.seek(after - length);
        for (int done = 0; done < length; ) {
            Run page = newest.room > 0 ? newest : addPage();
            Block block = Objects.requireNonNull(page.block);
            int at = block.offset() + page.length;
            int step = Math.min(length - done, page.room);
            int padded = (step + 7) & -8;
            // The padding must not carry what the block last held for another peer.
            block.region().putLong(at + padded - 8, 0);
            if (!packed || !sentBy.copyLastPayload(done, block.region(), at, step)) {
                data.read(block.region(), at, step);
            }
            grow(page, padded);
            done += step;
        }
        data.seek(after);
    }

    /** As {@link #copy}, for a multiple of 8 bytes that can stay where they are. */
    void borrow(Loan loan, int length) {
        Run run = add();
        run.loan = loan;
        run.lentFrom = loan.data().position() - length;
        run.length = length;
        end += length;
        loan.count(1);
    }

    /** Copies what it holds of this loan, or of all if it is null. */
    @SuppressWarnings("ReferenceEquality")
    void endLoans(@Nullable Loan only) {
        for (Run run = oldest; run != null; run = run.next) {
            Loan loan = run.loan;
            if (loan != null && (only == null || loan == only)) {
                Block block = blocks.take(run.length);
                Cursor data = loan.data();
                long position = data.position();
                data.seek(run.lentFrom);
                data.read(block.region(), block.offset(), run.length);
                data.seek(position);
                run.block = block;
                run.loan = null;
                loan.count(-1);
            }
        }
    }

    /** Drops all before the position, which is the end of a record. */
    @SuppressWarnings("ReferenceEquality")
    void acknowledge(long position) {
        acknowledged = position;
        while (oldest != none && oldest.start + oldest.length <= position) {
            Run run = oldest;
            oldest = run.next == null ? none : run.next;
            newest = run.next == null ? none : newest;
            if (run.loan != null) {
                run.loan.count(-1);
            } else {
                blocks.give(Objects.requireNonNull(run.block));
            }
            run.block = null;
            run.loan = null;
            run.next = spare;
            spare = run;
        }
    }

    /** Binds the cursor to some bytes from the position on. The log must hold no loan. */
    Cursor read(long position, Cursor cursor) {
        Run run = oldest;
        while (run.start + run.length <= position) {
            run = Objects.requireNonNull(run.next);
        }
        Block block = Objects.requireNonNull(run.block);
        long skipped = position - run.start;
        return cursor.bindBytes(block.region(), block.offset() + skipped, run.length - skipped);
    }

    private void grow(Run page, int bytes) {
        page.length += bytes;
        page.room -= bytes;
        end += bytes;
    }

    private Run addPage() {
        Block block = blocks.take(PAGE_BYTES);
        Run page = add();
        page.block = block;
        page.room = PAGE_BYTES;
        return page;
    }

    @SuppressWarnings("ReferenceEquality")
    private Run add() {
        Run run = spare == null ? new Run() : spare;
        spare = run.next;
        run.next = null;
        run.start = end;
        run.length = 0;
        run.room = 0;
        if (newest == none) {
            oldest = run;
        } else {
            newest.next = run;
        }
        newest = run;
        return run;
    }
}
