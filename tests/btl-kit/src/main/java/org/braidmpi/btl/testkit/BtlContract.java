package org.braidmpi.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.testkit.TestRank.Fragment;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

/** What {@link Btl} and {@link Endpoint} promise. Each transport has a test that extends this. */
public abstract class BtlContract {
    private static final byte[] NOTHING = {};

    /** What each rank does between opening and finishing. */
    protected interface Body {
        void run(TestRank rank) throws Exception;
    }

    /** Called for each rank of each job. */
    protected abstract BtlProvider provider();

    protected Settings settings() {
        return Settings.DEFAULTS;
    }

    protected boolean offersRdma() {
        return false;
    }

    /** How many rounds to run in place of these; fewer, where the transport is emulated. */
    protected int scaled(int rounds) {
        return rounds;
    }

    protected final void run(int size, Body body) {
        run(InProcessJob.onOneHost(size), "", body);
    }

    private void run(InProcessJob job, String faults, Body body) {
        job.run(bootstrap -> {
            BtlProvider provider = faults.isEmpty() ? provider() : new FaultyProvider(provider(), faults);
            try (TestRank rank = new TestRank(bootstrap, settings(), provider)) {
                body.run(rank);
                rank.finish();
            }
        });
    }

    /** The same bytes for the same number at every rank. */
    protected static byte[] payload(long number, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(Seed.VALUE + number).nextBytes(bytes);
        return bytes;
    }

    @Test
    void headersArriveUnchanged() {
        run(2, rank -> {
            Random random = Seed.random();
            for (int kind : new int[] {0, 1, 255, 256, 1 << 24, -1}) {
                long[] words = {kind == 0 ? 0 : -1, kind == 0 ? 0 : random.nextLong(), (long) kind << 56};
                if (rank.rank() == 0) {
                    rank.await(() -> rank.trySend(1, kind, words[0], words[1], words[2], new Cursor(), 0) == 0);
                } else {
                    Fragment got = rank.next();
                    assertArrayEquals(
                            new long[] {0, kind, words[0], words[1], words[2], 0},
                            new long[] {got.peer(), got.kind(), got.h0(), got.h1(), got.h2(), got.payload().length});
                }
            }
        });
    }

    @Test
    void everySizeArrivesWholeAndInOrder() {
        List<Integer> sizes = new ArrayList<>();
        for (int size = 0; size <= scaled(300); size++) {
            sizes.add(size);
        }
        for (int power = 256; power <= 1 << 20; power *= 2) {
            sizes.addAll(List.of(power - 33, power - 1, power, power + 1));
        }
        run(2, rank -> {
            for (int size : sizes) {
                if (rank.rank() == 0) {
                    rank.send(1, 1, size, payload(size, size));
                } else {
                    assertArrayEquals(payload(size, size), rank.receive().payload(), size + " bytes");
                }
            }
        });
    }

    @Test
    void everySortOfStorageIsCopiedBeforeSendReturns() {
        run(2, rank -> {
            for (int size : new int[] {24, 4096, 300_008}) {
                byte[] bytes = payload(size, size);
                ByteBuffer direct = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
                long[] longs = new long[size / 8];
                for (Object storage : List.of(direct, direct.asDoubleBuffer(), longs)) {
                    if (rank.rank() == 0) {
                        direct.put(0, bytes).asLongBuffer().get(longs);
                        rank.send(1, 1, 0, new Cursor().bindBytes(storage, 8, size - 11));
                        assertEquals(size, direct.remaining(), "the user's position and limit stay");
                        direct.put(0, new byte[size]);
                        Arrays.fill(longs, 0);
                    } else {
                        assertArrayEquals(
                                Arrays.copyOfRange(bytes, 8, size - 3),
                                rank.receive().payload());
                    }
                }
            }
        });
    }

    @Test
    void allRanksSendToAllAtOnce() {
        run(5, this::exchangeWithAll);
    }

    @Test
    void allRanksSendToAllUnderFaults() {
        run(InProcessJob.onOneHost(3), "delay=0.05,refuse=0.2,short=0.5,seed=" + Seed.VALUE, this::exchangeWithAll);
    }

    private void exchangeWithAll(TestRank rank) {
        int size = rank.peers().count();
        int messages = scaled(100);
        int[] whole = new int[size];
        ByteArrayOutputStream[] partial = new ByteArrayOutputStream[size];
        Arrays.setAll(partial, peer -> new ByteArrayOutputStream());
        rank.onFragment(got -> {
            ByteArrayOutputStream bytes = partial[got.peer()];
            assertEquals(whole[got.peer()], got.h0(), "the order of messages");
            bytes.writeBytes(got.payload());
            if (bytes.size() == got.h2()) {
                long number = (got.h0() * size + got.peer()) * size + rank.rank();
                assertArrayEquals(payload(number, bytes.size()), bytes.toByteArray());
                bytes.reset();
                whole[got.peer()]++;
            }
        });
        Random random = Seed.random(rank.rank());
        for (long message = 0; message < messages; message++) {
            for (int step = 1; step < size; step++) {
                int peer = (rank.rank() + step) % size;
                int length = random.nextInt(1 << random.nextInt(19));
                rank.send(peer, 1, message, payload((message * size + rank.rank()) * size + peer, length));
            }
        }
        rank.await(() -> Arrays.stream(whole).sum() == messages * (size - 1));
    }

    @Test
    void bothEndsConnectAtOnce() {
        for (int round = 0; round < scaled(20); round++) {
            run(2, BtlContract::greet);
        }
    }

    private static void greet(TestRank rank) {
        rank.send(1 - rank.rank(), 1, 0, payload(rank.rank(), 100));
        assertArrayEquals(payload(1L - rank.rank(), 100), rank.receive().payload());
    }

    @Test
    void aSenderIsRefusedWhileTheReceiverIsBusyAndWokenWhenThereIsRoom() {
        CountDownLatch refused = new CountDownLatch(1);
        run(2, rank -> {
            greet(rank);
            rank.barrier();
            byte[] bytes = payload(0, 3000);
            if (rank.rank() == 0) {
                long number = 0;
                Cursor data = new Cursor().bindBytes(bytes, 0, bytes.length);
                while (rank.trySend(1, 1, number, data.position(), bytes.length, data, (int) data.remaining()) >= 0) {
                    if (data.remaining() == 0) {
                        data.seek(0);
                        assertTrue(++number < 50_000, "a transport must not queue without bound");
                    }
                }
                refused.countDown();
                for (long last = number + scaled(500); number <= last; number++) {
                    rank.send(1, 1, number, data);
                    data.seek(0);
                }
                rank.send(1, 2, number, bytes);
            } else {
                refused.await();
                Thread.sleep(30);
                for (long number = 0, kind = 1; kind == 1; number++) {
                    Fragment got = rank.receive();
                    assertEquals(number, got.h0());
                    assertArrayEquals(bytes, got.payload());
                    kind = got.kind();
                }
            }
        });
    }

    @Test
    void whatIsFlushedArrivesWithNoFurtherCallOfTheSender() {
        CountDownLatch received = new CountDownLatch(1);
        run(2, rank -> {
            int small = scaled(200);
            for (int number = 0; number <= small; number++) {
                byte[] bytes = payload(number, number == 0 ? 2 << 20 : 8);
                if (rank.rank() == 0) {
                    rank.send(1, 1, number, bytes);
                } else {
                    assertArrayEquals(bytes, rank.receive().payload());
                }
            }
            if (rank.rank() == 0) {
                rank.await(rank.endpoint(1)::flushed);
                received.await();
            } else {
                received.countDown();
            }
        });
    }

    @Test
    void aReceiverMaySendFromInsideDeliver() {
        int rounds = scaled(300);
        run(2, rank -> {
            if (rank.rank() == 0) {
                for (int round = 0; round < rounds; round++) {
                    rank.send(1, 1, round, payload(round, round % Endpoint.WHOLE_BYTES));
                }
                for (int round = 0; round < rounds; round++) {
                    assertArrayEquals(
                            payload(-round, round % Endpoint.WHOLE_BYTES),
                            rank.receive().payload());
                }
                return;
            }
            Queue<Fragment> unanswered = new ArrayDeque<>();
            int[] answered = {0};
            Runnable answer = () -> {
                for (Fragment got = unanswered.peek(); got != null; got = unanswered.peek()) {
                    int length = got.payload().length;
                    Cursor data = new Cursor().bindBytes(payload(-got.h0(), length), 0, length);
                    if (rank.trySend(0, 1, got.h0(), 0, length, data, length) < 0) {
                        break;
                    }
                    unanswered.remove();
                    answered[0]++;
                }
            };
            rank.onFragment(got -> {
                unanswered.add(got);
                answer.run();
            });
            rank.await(() -> {
                answer.run();
                return answered[0] == rounds;
            });
        });
    }

    @Test
    void pollingTheEndpointIsEnoughToReceive() {
        run(2, rank -> {
            greet(rank);
            rank.barrier();
            int count = scaled(200);
            for (int number = 0; number < count; number++) {
                if (rank.rank() == 0) {
                    rank.send(1, 1, number, payload(number, 200));
                    continue;
                }
                Fragment got = rank.poll();
                for (; got == null; got = rank.poll()) {
                    if (rank.endpoint(0).poll() == 0) {
                        LockSupport.parkNanos(1);
                    }
                }
                assertArrayEquals(payload(number, 200), got.payload());
            }
        });
    }

    @Test
    void noWakeUpIsLost() {
        run(2, rank -> {
            Random random = Seed.random(rank.rank());
            for (int round = 0; round < scaled(2000); round++) {
                if (round % 2 == rank.rank()) {
                    for (int spin = random.nextInt(200); spin > 0; spin--) {
                        Thread.onSpinWait();
                    }
                    rank.send(1 - rank.rank(), 1, round, NOTHING);
                } else {
                    assertEquals(round, rank.next().h0());
                }
            }
        });
    }

    @Test
    void anIdleRankStaysAsleep() {
        run(2, rank -> {
            greet(rank);
            rank.barrier();
            if (rank.rank() == 0) {
                Thread.sleep(100);
                rank.send(1, 1, 7, NOTHING);
            } else {
                int before = rank.sleeps();
                assertEquals(7, rank.next().h0());
                assertTrue(rank.sleeps() - before < 50, "woken " + (rank.sleeps() - before) + " times");
            }
        });
    }

    @Test
    void anInterruptHarmsNothing() {
        run(2, rank -> {
            Thread.currentThread().interrupt();
            rank.send(1 - rank.rank(), 1, 0, payload(0, 1 << 20));
            assertArrayEquals(payload(0, 1 << 20), rank.receive().payload());
            assertTrue(Thread.currentThread().isInterrupted(), "the interrupt is kept");
        });
    }

    @Test
    void rdmaWhereOfferedReadsAndWritesWhatIsExposed() {
        run(2, rank -> {
            greet(rank);
            Rdma rdma = rank.endpoint(1 - rank.rank()).rdma();
            assertEquals(offersRdma(), rdma != null, "whether there is RDMA");
            if (rdma != null) {
                for (int size : new int[] {1, 4097, 1 << 20}) {
                    RdmaExchange.run(rank, rdma, size);
                }
            }
        });
    }

    @Test
    void aSendAfterCloseIsAnError() {
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = new TestRank(bootstrap, settings(), provider())) {
                greet(rank);
                Endpoint endpoint = rank.endpoint(1 - rank.rank());
                rank.finish();
                assertThrows(MpiError.class, () -> endpoint.send(1, 0, 0, 0, new Cursor(), 0));
            }
        });
    }

    @Test
    void openingAndClosingLeavesNothingBehind() throws InterruptedException {
        InProcessJob job = InProcessJob.onOneHost(2);
        run(job, "", BtlContract::greet);
        Leaks leaks = new Leaks();
        for (int cycle = 0; cycle < scaled(10); cycle++) {
            run(job, "", BtlContract::greet);
            job.run(bootstrap -> new TestRank(bootstrap, settings(), provider()).finish());
        }
        leaks.assertNone();
    }
}
