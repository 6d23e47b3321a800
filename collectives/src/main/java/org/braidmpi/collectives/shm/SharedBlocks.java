package org.braidmpi.collectives.shm;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operand;
import org.braidmpi.datatype.reduce.Reducer;
import org.jspecify.annotations.Nullable;

/**
 * The collectives whose blocks may differ in size, for short data: one record holds all that a rank sends. A rank with
 * more says so in an empty record and sends messages, so no two ranks need agree on a size beforehand.
 *
 * <p>Where each reader gets a block of its own, the record starts with a word for each other rank: where its block
 * lies, and how long it is.
 */
final class SharedBlocks {
    /** Beyond this, messages are as quick, and can be read while they are written. */
    private static final int LONGEST_RECORD = 16 << 10;

    /** In place of a record's size. */
    private static final long BY_MESSAGES = -1;

    private final SharedCollectiveSegment segment;
    private final Region memory;
    private final Reducer reducer;
    private final int rank;
    private final int ranks;
    private final int longest;
    private final Cursor in = new Cursor();
    private final Cursor out = new Cursor();
    private final Operand[] operands;
    private final Operand result = new Operand();
    private final Remainder remainder;

    SharedBlocks(SharedCollectiveSegment segment, Reducer reducer) {
        this.segment = segment;
        this.memory = segment.memory();
        this.reducer = reducer;
        rank = segment.rank();
        ranks = segment.ranks();
        longest = Math.min(LONGEST_RECORD, segment.longestPayload());
        remainder = new Remainder(ranks);
        operands = new Operand[ranks];
        for (int i = 0; i < ranks; i++) {
            operands[i] = new Operand();
        }
    }

    /** Whether data of a size on which all agree is short enough. */
    boolean holds(long bytes) {
        return bytes <= longest;
    }

    /**
     * A gather, a scatter, an allGatherv or an allToAllv of any sort. Returns what is left for messages, if anything.
     */
    @Nullable
    Remainder exchange(Call call) {
        CollectiveKind kind = call.kind();
        boolean scatters = kind.scatters();
        boolean oneBlock = !scatters && !kind.isAllToAll();
        boolean gives = !kind.hasRoot() || call.isRoot() == scatters;
        boolean takes = !kind.hasRoot() || !gives;
        remainder.clear(oneBlock);
        if (gives) {
            remainder.sends = oneBlock ? !postOwnBlock(call) : !postBlocks(call.send());
        }
        if (!call.inPlace() && (!kind.hasRoot() || call.isRoot())) {
            copy(call.send(), oneBlock ? 0 : rank, call.receive(), scatters ? 0 : rank);
        }
        if (takes && scatters) {
            read(call, call.root(), 0, false);
        } else if (takes) {
            for (int writer = 0; writer < ranks; writer++) {
                if (writer != rank) {
                    read(call, writer, writer, oneBlock);
                }
            }
            segment.allHavePosted();
        }
        return remainder.isEmpty() ? null : remainder;
    }

    private boolean postOwnBlock(Call call) {
        int block = call.inPlace() ? rank : 0;
        long bytes = call.input().bytes(block);
        if (bytes > longest) {
            return postNothing();
        }
        int payload = segment.claim(0, (int) bytes);
        pack(call.input(), block, payload);
        segment.post(0, payload, bytes);
        return true;
    }

    private boolean postBlocks(Blocks blocks) {
        int table = (ranks - 1) * Long.BYTES;
        long bytes = table;
        for (int reader = 0; reader < ranks; reader++) {
            bytes += reader == rank ? 0 : padded(blocks.bytes(reader));
        }
        if (bytes > longest) {
            return postNothing();
        }
        int payload = segment.claim(0, (int) bytes);
        for (int reader = 0, at = table; reader < ranks; reader++) {
            if (reader != rank) {
                memory.putLong(entry(payload, rank, reader), (long) at << Integer.SIZE | blocks.bytes(reader));
                pack(blocks, reader, payload + at);
                at += (int) padded(blocks.bytes(reader));
            }
        }
        segment.post(0, payload, bytes);
        return true;
    }

    private boolean postNothing() {
        segment.post(0, segment.claim(0, 0), BY_MESSAGES);
        return false;
    }

    private void pack(Blocks blocks, int block, int offset) {
        int bytes = (int) blocks.bytes(block);
        if (bytes > 0) {
            blocks.bind(in, blocks.place(block), bytes).read(memory, offset, bytes);
        }
    }

    private void read(Call call, int writer, int block, boolean oneBlock) {
        Blocks blocks = call.receive();
        long room = blocks.bytes(block);
        // Before the wait, so that it does not add to the latency.
        blocks.bind(out, blocks.place(block), room);
        int cell = segment.awaitRecord(writer, 0);
        long bytes = segment.callBytes(cell);
        if (bytes == BY_MESSAGES) {
            remainder.expect(writer);
            return;
        }
        int offset = segment.payload(cell);
        if (!oneBlock) {
            long entry = memory.getLong(entry(offset, writer, rank));
            offset += (int) (entry >>> Integer.SIZE);
            bytes = (int) entry;
        }
        boolean mayBeShort = call.kind() != CollectiveKind.ALL_GATHERV;
        if ((bytes > room || (bytes < room && !mayBeShort)) && call.lateError() == null) {
            call.setLateError(ScheduleRunner.sizesDiffer(writer, room, bytes));
        }
        if (bytes > 0 && room > 0) {
            out.write(memory, offset, (int) Math.min(bytes, room));
        }
    }

    private void copy(Blocks from, int fromBlock, Blocks to, int toBlock) {
        long bytes = Math.min(from.bytes(fromBlock), to.bytes(toBlock));
        if (remainder.sends) {
            // It can wait until the messages are on their way.
            remainder.ownBytes = bytes;
        } else if (bytes > 0) {
            Operand source = operands[0].of(from.bind(in, from.place(fromBlock), bytes));
            reducer.copy(source, result.of(to.bind(out, to.place(toBlock), bytes)), bytes);
        }
    }

    /** Each rank posts all its input, and reduces its own share of everyone's, in the order of an allReduce. */
    void reduceScatter(Call call) {
        int bytes = (int) call.shares().totalBytes();
        int share = (int) call.shares().start(rank);
        int payload = segment.claim(0, bytes);
        pack(call.input(), 0, payload);
        segment.post(0, payload, bytes);
        result.of(call.receive().bind(out));
        for (int writer = 0; writer < ranks; writer++) {
            operands[writer].of(memory, (writer == rank ? payload : segment.awaitPayload(writer, 0, bytes)) + share);
        }
        segment.allHavePosted();
        int paired = ranks - Integer.highestOneBit(ranks);
        reducer.fold(
                call.reduction(), operands, ranks, paired, result, call.shares().bytes(rank));
    }

    /** Lets go of the program's buffers. */
    void release() {
        in.release();
        out.release();
    }

    private static int entry(int payload, int writer, int reader) {
        return payload + (reader < writer ? reader : reader - 1) * Long.BYTES;
    }

    private static long padded(long bytes) {
        return (bytes + Long.BYTES - 1) & -Long.BYTES;
    }
}
