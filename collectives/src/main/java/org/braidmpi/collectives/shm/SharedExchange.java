package org.braidmpi.collectives.shm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operand;
import org.braidmpi.datatype.reduce.Reducer;

/** The collectives on a shared segment that only move data. What all are to get is written once and read by each. */
final class SharedExchange {
    private final SharedCollectiveSegment segment;
    private final Chunks chunks;
    private final Reducer reducer;
    private final InputExchange inputs;
    private final Cursor output;
    private final Operand source = new Operand();
    private final Operand target = new Operand();
    private final int rank;
    private final int ranks;

    SharedExchange(
            SharedCollectiveSegment segment, Chunks chunks, Reducer reducer, InputExchange inputs, Cursor output) {
        this.segment = segment;
        this.chunks = chunks;
        this.reducer = reducer;
        this.inputs = inputs;
        this.output = output;
        this.rank = segment.rank();
        this.ranks = segment.ranks();
    }

    /** All look at all, so a rank needs the core only once after the last has come. */
    void barrier() {
        segment.post(0, segment.claim(0, 0), 0);
        for (int other = 0; other < ranks; other++) {
            if (other != rank) {
                segment.awaitRecord(other, 0);
            }
        }
        segment.allHavePosted();
    }

    /** Half a barrier: after it, rank 0 knows that all have come. */
    void arrive() {
        if (rank != 0) {
            segment.post(0, segment.claim(0, 0), 0);
            return;
        }
        for (int other = 1; other < ranks; other++) {
            segment.awaitRecord(other, 0);
        }
        segment.allHavePosted();
    }

    /** Returns the bytes that the root sent, which may be fewer than this rank has room for. */
    long bcast(Call call) {
        long room = call.receive().bytes(0);
        if (call.isRoot()) {
            inputs.bind(call.receive(), InputExchange.ALL_BLOCKS, room, true);
            int chunk = chunks.of(room, 1);
            for (int index = 0; index == 0 || (long) index * chunk < room; index++) {
                if (index > 0) {
                    segment.doneWith(index - 1);
                }
                post(index, chunk, room, true);
            }
            return room;
        }
        int root = call.root();
        call.receive().bind(output);
        int cell = segment.awaitRecord(root, 0);
        long bytes = segment.callBytes(cell);
        inputs.locate(root, bytes);
        long wanted = Math.min(bytes, room);
        int chunk = chunks.of(bytes, 1);
        int index = 0;
        for (long at = 0; at < wanted; at += chunk, index++) {
            if (index > 0) {
                segment.doneWith(index - 1);
                cell = segment.awaitRecord(root, index);
            }
            output.write(inputs.region(root), inputs.offset(root, at, segment.payload(cell)), (int)
                    Math.min(chunk, wanted - at));
        }
        if (bytes > room) {
            throw ScheduleRunner.sizesDiffer(segment.member(root), room, bytes);
        }
        return bytes;
    }

    /** With {@code oneBlock}, all ranks get the same block, which makes it an allGather. */
    void allToAll(Call call, boolean oneBlock) {
        long room = call.receive().bytes(0);
        long bytes = call.input().bytes(0);
        boolean ownSlot = oneBlock && call.inPlace();
        inputs.bind(call.input(), ownSlot ? rank : InputExchange.ALL_BLOCKS, bytes, ownSlot || !call.inPlace());
        call.receive().bind(output);
        long own = oneBlock ? 0 : rank * bytes;
        int chunk = chunks.of(bytes, oneBlock ? 1 : ranks - 1);
        int posted = 0;
        int index = 0;
        for (long at = 0; at == 0 || at < bytes; at += chunk, index++) {
            if (index > 0) {
                segment.doneWith(index - 1);
            }
            for (; posted < index + chunks.ahead() && (posted == 0 || (long) posted * chunk < bytes); posted++) {
                post(posted, chunk, bytes, oneBlock);
            }
            int length = (int) Math.min(chunk, bytes - at);
            int kept = (int) Math.max(0, Math.min(length, room - at));
            if (!call.inPlace()) {
                reducer.copy(source.of(inputs.own(), own + at), target.of(output, rank * room + at), kept);
            }
            for (int distance = 1; distance < ranks; distance++) {
                int writer = rank >= distance ? rank - distance : rank - distance + ranks;
                int payload = segment.awaitPayload(writer, index, bytes);
                if (index == 0) {
                    inputs.locate(writer, bytes);
                }
                int offset = oneBlock
                        ? inputs.offset(writer, at, payload)
                        : inputs.offset(writer, rank * bytes + at, payload + (distance - 1) * length);
                output.seek(writer * room + at);
                output.write(inputs.region(writer), offset, kept);
            }
        }
        segment.allHavePosted();
    }

    /** Posts a chunk of the one block, or of each other rank's block. */
    private void post(int index, int chunk, long bytes, boolean oneBlock) {
        long at = (long) index * chunk;
        int length = (int) Math.min(chunk, bytes - at);
        int parts = oneBlock ? 1 : ranks - 1;
        int payload = segment.claim(index, inputs.room(parts * length));
        for (int part = 0; part < parts; part++) {
            int reader = rank + 1 + part < ranks ? rank + 1 + part : rank + 1 + part - ranks;
            inputs.give((oneBlock ? 0 : reader * bytes) + at, payload + part * length, length);
        }
        segment.post(index, payload, bytes);
    }
}
