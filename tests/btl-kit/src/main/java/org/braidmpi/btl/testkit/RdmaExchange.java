package org.braidmpi.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.SharedHeap;

/** Rank 0 exposes a buffer; rank 1 reads it and then overwrites it, from an array and from a direct buffer. */
final class RdmaExchange {
    private static final int MARGIN = 8;

    private RdmaExchange() {}

    static void run(TestRank rank, Rdma rdma, int size) {
        if (rank.rank() == 0) {
            expose(rank, rdma, size);
        } else {
            access(rank, rdma, size);
        }
    }

    private static void expose(TestRank rank, Rdma rdma, int size) {
        byte[] expected = BtlContract.payload(0, size + 2 * MARGIN);
        // As from MPI.newByteBuffer, and large enough for a segment: shared memory can expose nothing else.
        ByteBuffer memory = rank.segments().heap().allocate(Math.max(expected.length, SharedHeap.SMALLEST_BYTES));
        memory.put(0, expected);
        memory.put(MARGIN, BtlContract.payload(1, size));
        Cursor whole = new Cursor().bindBytes(memory, 0, expected.length);
        try (Rdma.Exposure exposure = Objects.requireNonNull(rdma.expose(whole, true), "a direct buffer's exposure")) {
            rank.await(() -> rank.trySend(1, 1, exposure.address(), exposure.key(), 0, new Cursor(), 0) == 0);
            System.arraycopy(BtlContract.payload(rank.next().h0(), size), 0, expected, MARGIN, size);
            assertEquals(
                    ByteBuffer.wrap(expected), memory.slice(0, expected.length), "what was put, and nothing around it");
        }
    }

    private static void access(TestRank rank, Rdma rdma, int size) {
        TestRank.Fragment offer = rank.next();
        long address = offer.h0() + MARGIN;
        int content = 1;
        for (ByteBuffer local : List.of(ByteBuffer.allocate(size), ByteBuffer.allocateDirect(size))) {
            Cursor cursor = new Cursor().bindBytes(local, 0, size);
            transfer(rank, done -> rdma.get(address, offer.h1(), cursor, size, done));
            assertEquals(ByteBuffer.wrap(BtlContract.payload(content, size)), local, "what was got");
            local.put(0, BtlContract.payload(++content, size));
            cursor.seek(0);
            transfer(rank, done -> rdma.put(address, offer.h1(), cursor, size, done));
        }
        rank.send(0, 1, content, new byte[0]);
    }

    private static void transfer(TestRank rank, Predicate<Rdma.Listener> start) {
        List<Optional<MpiError>> outcomes = new ArrayList<>();
        rank.await(() -> start.test(failure -> outcomes.add(Optional.ofNullable(failure))));
        rank.await(() -> !outcomes.isEmpty());
        assertEquals(List.of(Optional.empty()), outcomes);
    }
}
