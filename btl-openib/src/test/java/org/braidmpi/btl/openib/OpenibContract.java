package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.testkit.BtlContract;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of every transport, and what this one promises beyond it, on a pretend device or a real one. */
public abstract class OpenibContract extends BtlContract {
    private static final Rdma.Listener UNEXPECTED = failure -> {
        throw new AssertionError("this transfer should not have started", failure);
    };

    @Override
    protected boolean offersRdma() {
        return true;
    }

    /** Called by a test in which the device is meant to report errors. */
    protected void expectErrors() {}

    protected final SteppedJob job(int size, Settings settings) throws Unavailable {
        return new SteppedJob(size, settings, provider(), Seed.VALUE);
    }

    private static Cursor over(ByteBuffer buffer) {
        return new Cursor().bindBytes(buffer, 0, buffer.capacity());
    }

    @Test
    void aCqSizeFarOverTheLimitShrinksAndTheJobRuns() throws Unavailable {
        Settings settings = settings().with("btl_openib_cq_size", 1 << 30);
        String setUp = provider().describe(settings).get(2);
        int granted = Integer.parseInt(setUp.replaceAll(".*a CQ of (\\d+) entries.*", "$1"));
        assertTrue(granted > 1024 && granted < 1 << 30, setUp);
        assertEquals(List.of("0-1 openib"), RankJob.exchange(2, settings, List.of(provider()), 0, 100, 100_000));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFloodOnACqAtTheFloorLosesNothing(boolean sharedQueue) throws Unavailable {
        Settings settings = settings().with("btl_openib_max_cq_size", 64).with("btl_openib_use_srq", sharedQueue);
        try (SteppedJob job = job(4, settings)) {
            Random random = Seed.random();
            // Every rank sends all before it looks at what has come.
            for (int number = 0; number < scaled(1200); number++) {
                int length = random.nextInt(1 << random.nextInt(13));
                int from = number % 4;
                job.rank(from).send((from + 1 + number / 4 % 3) % 4, number, length);
            }
            random = Seed.random();
            for (int number = 0; number < scaled(1200); number++) {
                int length = random.nextInt(1 << random.nextInt(13));
                job.rank((number + 1 + number / 4 % 3) % 4).expect(number % 4, number, length);
            }
            job.finish();
        }
    }

    @Test
    void sendersFillEveryQueueWhileNobodyPollsAndNothingOverflows() throws Unavailable {
        try (SteppedJob job = job(4, settings().with("btl_openib_max_cq_size", 64))) {
            for (int rank = 1; rank < 4; rank++) {
                job.connect(0, rank);
            }
            for (int rank = 0; rank < 4; rank++) {
                for (int peer : rank == 0 ? new int[] {1, 2, 3} : new int[] {0}) {
                    Endpoint endpoint = job.rank(rank).endpoint(peer);
                    for (int number = 0; ; number++) {
                        Cursor data = over(ByteBuffer.wrap(SteppedRank.payload(number, 8)));
                        if (endpoint.send(1, 8, 0, 0, data, 8) == Endpoint.REFUSED) {
                            break;
                        }
                        job.rank(peer).expect(rank, number, 8);
                    }
                }
            }
            job.finish();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStormOfReadsCompletes(boolean tinyQueues) throws Unavailable {
        Settings tiny = settings().with("btl_openib_send_depth", 16).with("btl_openib_ib_max_rdma_dst_ops", 1);
        int reads = scaled(256);
        try (SteppedJob job = job(2, tinyQueues ? tiny : settings())) {
            for (int length : new int[] {1, 5000, 300_000}) {
                for (int reader = 0; reader < 2; reader++) {
                    ByteBuffer source = ByteBuffer.allocateDirect(length).put(0, SteppedRank.payload(length, length));
                    ByteBuffer target = reader == 0 ? ByteBuffer.allocate(length) : ByteBuffer.allocateDirect(length);
                    Rdma.Exposure far = job.rank(1 - reader).rdma(reader).expose(over(source), false);
                    Rdma rdma = job.rank(reader).rdma(1 - reader);
                    List<MpiError> outcomes = new ArrayList<>();
                    for (int read = 0; read < reads; read++) {
                        job.rank(reader)
                                .then(() -> rdma.get(far.address(), far.key(), over(target), length, outcomes::add));
                    }
                    job.rank(reader).then(() -> outcomes.size() == reads).act(() -> {
                        assertEquals(Collections.nCopies(reads, null), outcomes);
                        assertEquals(source, target);
                        far.close();
                    });
                }
                job.run();
            }
            job.finish();
        }
    }

    @Test
    void putAndGetTakeEverySortOfCursor() throws Unavailable {
        try (SteppedJob job = job(2, settings())) {
            for (int count : new int[] {1, 9, 3000, 200_000}) {
                ByteBuffer window = ByteBuffer.allocateDirect(8 * count).order(ByteOrder.nativeOrder());
                Rdma.Exposure far = job.rank(1).rdma(0).expose(over(window), true);
                LongBuffer direct = ByteBuffer.allocateDirect(8 * (count + 1))
                        .order(ByteOrder.nativeOrder())
                        .asLongBuffer();
                long[] values = Seed.random(count).longs(count).toArray();
                direct.put(1, values);
                long[] spread = new long[2 * count];
                Cursor from = new Cursor().bindBytes(direct.asReadOnlyBuffer(), 8, 8L * count);
                Cursor into = new Cursor().bind(spread, 0, 1, Types.vector(count, 1, 2, Type.LONG));
                Rdma rdma = job.rank(0).rdma(1);
                List<MpiError> outcomes = new ArrayList<>();
                job.runUntil(() -> rdma.put(far.address(), far.key(), from, 8L * count, outcomes::add));
                job.runUntil(() -> outcomes.size() == 1);
                assertEquals(LongBuffer.wrap(values), window.asLongBuffer());
                job.runUntil(() -> rdma.get(far.address(), far.key(), into, 8L * count, outcomes::add));
                job.runUntil(() -> outcomes.size() == 2);
                assertEquals(Collections.nCopies(2, null), outcomes);
                assertEquals(0, from.remaining() + into.remaining());
                for (int i = 0; i < spread.length; i++) {
                    assertEquals(i % 2 == 0 ? values[i / 2] : 0, spread[i]);
                }
                far.close();
            }
            job.finish();
        }
    }

    /** Whether the peer's complaint or the device's comes first depends on the order of turns, so many are tried. */
    @Test
    void aStaleKeyIsExplainedAndTouchesNothing() throws Unavailable {
        expectErrors();
        for (int order = 0; order < scaled(40); order++) {
            putWithAStaleKey(Seed.VALUE + order);
        }
    }

    private void putWithAStaleKey(long seed) throws Unavailable {
        try (SteppedJob job = new SteppedJob(2, settings(), provider(), seed)) {
            ByteBuffer window = ByteBuffer.allocateDirect(64);
            Rdma.Exposure far = job.rank(1).rdma(0).expose(over(window), true);
            long address = far.address();
            long key = far.key();
            far.close();
            Rdma rdma = job.rank(0).rdma(1);
            Cursor data = over(ByteBuffer.wrap(SteppedRank.payload(0, 64)));
            List<MpiError> outcomes = new ArrayList<>();
            job.runUntil(() -> rdma.put(address, key, data, 64, outcomes::add));
            job.runUntil(() -> !outcomes.isEmpty());
            String message = outcomes.get(0).getMessage();
            assertTrue(
                    message.matches("the openib connection to rank 1 on \\S+ has ended: from \\w+:\\d+ to \\w+:\\d+,"
                            + " a write of 64 bytes failed: the peer's device denied access: the key is stale"
                            + ".*status 10, vendor error.*"),
                    message);
            assertEquals(1, job.rank(0).failures().size());
            assertEquals(ByteBuffer.allocate(64), window);
            assertEquals(Endpoint.REFUSED, job.rank(0).endpoint(1).send(1, 0, 0, 0, new Cursor(), 0));
            assertFalse(rdma.put(address, key, data, 0, UNEXPECTED));
        }
    }

    @Test
    void aReadIsTheFirstUseOfAConnectionAndEveryUseAfterCloseIsAnError() throws Unavailable {
        try (SteppedJob job = job(3, settings())) {
            Endpoint neverUsed = job.rank(0).endpoint(2);
            assertEquals(0, neverUsed.poll());
            assertTrue(neverUsed.flushed());
            ByteBuffer source = ByteBuffer.allocateDirect(100).put(0, SteppedRank.payload(0, 100));
            ByteBuffer target = ByteBuffer.allocate(100);
            Rdma.Exposure far = job.rank(1).rdma(0).expose(over(source), false);
            Rdma rdma = job.rank(0).rdma(1);
            assertNull(rdma.expose(over(target), false), "an array moves, so it is never exposed");
            assertNull(rdma.expose(over(source.asReadOnlyBuffer()), true));
            MpiError tooLong = assertThrows(MpiError.class, () -> rdma.get(0, 0, over(target), 101, UNEXPECTED));
            assertEquals("length is 101, but the buffer has 100 bytes", tooLong.getMessage());
            List<MpiError> outcomes = new ArrayList<>();
            job.runUntil(() -> rdma.get(far.address(), far.key(), over(target), 0, outcomes::add));
            job.runUntil(() -> rdma.get(far.address(), far.key(), over(target), 100, outcomes::add));
            job.finish();
            assertEquals(Collections.nCopies(2, null), outcomes);
            assertEquals(source, target);

            far.close();
            assertEachOperationThrows(MpiError.class, job.rank(0).endpoint(1));
            assertEachOperationThrows(MpiError.class, neverUsed);
            Btl closed = job.rank(0).btl();
            assertEquals(0, closed.progress());
            assertTrue(closed.prepareToSleep() && closed.drain());
            assertThrows(Unavailable.class, () -> closed.reach(1, closed.address()));
        }
    }

    private static void assertEachOperationThrows(Class<? extends MpiError> type, Endpoint endpoint) {
        Cursor data = over(ByteBuffer.allocateDirect(8));
        assertThrows(type, () -> endpoint.send(1, 0, 0, 0, data, 8));
        assertThrows(type, () -> endpoint.rdma().expose(data, false));
        assertThrows(type, () -> endpoint.rdma().get(0, 0, data, 8, UNEXPECTED));
        assertThrows(type, () -> endpoint.rdma().put(0, 0, data, 8, UNEXPECTED));
        endpoint.poll();
    }

    @Test
    void withNoReadsThereIsNoRdmaAndLargeMessagesAreCopied() throws Unavailable {
        Settings settings = settings().with("btl_openib_use_rdma", false).with("btl_openib_max_inline_data", 0);
        try (SteppedJob job = job(2, settings)) {
            assertNull(job.rank(0).rdma(1));
        }
        assertEquals(List.of("0-1 openib"), RankJob.exchange(2, settings, List.of(provider()), 0, 300_000));
    }
}
