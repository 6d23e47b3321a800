package org.braidmpi.collectives.shm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.schedule.Runner;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.reduce.Operand;
import org.braidmpi.core.reduce.Reducer;

/** The collectives on a board that only move data. What all are to get is written once and read by each. */
final class SharedExchange {
    private final Board board;
    private final Region memory;
    private final Chunks chunks;
    private final Reducer reducer;
    private final Cursor input;
    private final Cursor output;
    private final Operand source = new Operand();
    private final Operand target = new Operand();
    private final int rank;
    private final int ranks;

    SharedExchange(Board board, Chunks chunks, Reducer reducer, Cursor input, Cursor output) {
        this.board = board;
        this.memory = board.memory();
        this.chunks = chunks;
        this.reducer = reducer;
        this.input = input;
        this.output = output;
        this.rank = board.rank();
        this.ranks = board.ranks();
    }

    /** All look at all, so a rank needs the core only once after the last has come. */
    void barrier() {
        board.post(0, board.claim(0, 0), 0);
        for (int other = 0; other < ranks; other++) {
            if (other != rank) {
                board.awaitRecord(other, 0);
            }
        }
        board.allHavePosted();
    }

    void bcast(Call call) {
        Cursor data = call.receive().bind(output);
        long room = data.length();
        long bytes = call.isRoot() ? room : board.callBytes(board.awaitRecord(call.root(), 0));
        int chunk = chunks.of(bytes, 1);
        int index = 0;
        for (long at = 0; at == 0 || at < Math.min(bytes, room); at += chunk, index++) {
            if (index > 0) {
                board.doneWith(index - 1);
            }
            int length = (int) Math.min(chunk, Math.min(bytes, room) - at);
            if (call.isRoot()) {
                int payload = board.claim(index, length);
                data.read(memory, payload, length);
                board.post(index, payload, bytes);
            } else {
                data.write(memory, board.payload(board.awaitRecord(call.root(), index)), length);
            }
        }
        if (bytes > room) {
            throw Runner.sizesDiffer(call.root(), room, bytes);
        }
    }

    /** With {@code oneBlock}, all ranks get the same block, which makes it an allGather. */
    void allToAll(Call call, boolean oneBlock) {
        long room = call.receive().bytes(0);
        long bytes = call.input().bytes(0);
        call.input().bind(input);
        call.receive().bind(output);
        long own = oneBlock && !call.inPlace() ? 0 : rank * bytes;
        int chunk = chunks.of(bytes, oneBlock ? 1 : ranks - 1);
        int posted = 0;
        int index = 0;
        for (long at = 0; at == 0 || at < bytes; at += chunk, index++) {
            if (index > 0) {
                board.doneWith(index - 1);
            }
            for (; posted < index + chunks.ahead() && (posted == 0 || (long) posted * chunk < bytes); posted++) {
                post(posted, chunk, bytes, oneBlock ? own : -1);
            }
            int length = (int) Math.min(chunk, bytes - at);
            int kept = (int) Math.max(0, Math.min(length, room - at));
            if (!call.inPlace()) {
                reducer.copy(source.of(input, own + at), target.of(output, rank * room + at), kept);
            }
            for (int distance = 1; distance < ranks; distance++) {
                int writer = rank >= distance ? rank - distance : rank - distance + ranks;
                int payload = board.awaitPayload(writer, index, bytes);
                output.seek(writer * room + at);
                output.write(memory, oneBlock ? payload : payload + (distance - 1) * length, kept);
            }
        }
        board.allHavePosted();
    }

    /** Posts a chunk of the block that starts at {@code only}, or if that is negative, of each other rank's block. */
    private void post(int index, int chunk, long bytes, long only) {
        long at = (long) index * chunk;
        int length = (int) Math.min(chunk, bytes - at);
        int parts = only < 0 ? ranks - 1 : 1;
        int payload = board.claim(index, parts * length);
        for (int part = 0; part < parts; part++) {
            int reader = rank + 1 + part < ranks ? rank + 1 + part : rank + 1 + part - ranks;
            input.seek((only < 0 ? reader * bytes : only) + at);
            input.read(memory, payload + part * length, length);
        }
        board.post(index, payload, bytes);
    }
}
