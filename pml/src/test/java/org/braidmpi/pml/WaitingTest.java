package org.braidmpi.pml;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.RankLock;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock, the hand-over between waiting threads, and the helper. */
class WaitingTest {
    private static <T> T inside(Member member, Supplier<T> call) {
        RankLock lock = member.bml.progress().lock();
        lock.enter();
        try {
            return call.get();
        } finally {
            lock.leave();
        }
    }

    private static <T> CompletableFuture<T> onNewThread(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, body -> new Thread(body).start());
    }

    @Test
    void aSecondThreadIsRefusedUntilTheLockIsShared() {
        Member.run(1, "", member -> {
            CompletableFuture<Integer> admitted = inside(member, () -> {
                Throwable refusal = onNewThread(() -> assertThrows(MpiError.class, () -> inside(member, () -> 0)))
                        .join();
                assertTrue(refusal.getMessage().contains("THREAD_MULTIPLE"));
                member.bml.progress().lock().share();
                return onNewThread(() -> inside(member, () -> 1));
            });
            assertEquals(1, admitted.join());
        });
    }

    @ParameterizedTest
    @CsvSource({"sm,false", "tcp,false", "sm,true", "tcp,true"})
    void manyThreadsWaitAtOnceAndInterruptsHarmNone(String btl, boolean helper) {
        Member.run(2, "btl=" + btl, member -> {
            member.bml.progress().lock().share();
            if (helper) {
                member.bml.progress().startHelper();
            }
            List<CompletableFuture<Boolean>> threads = IntStream.range(0, 6)
                    .mapToObj(tag -> onNewThread(() -> pingPong(member, tag)))
                    .toList();
            threads.forEach(thread -> assertTrue(thread.join()));
            inside(member, () -> {
                member.meet(1 - member.rank);
                return 0;
            });
            member.bml.progress().lock().enter();
        });
    }

    /** The last two threads talk to each other, through the transport to self. */
    private static boolean pingPong(Member member, int tag) {
        int peer = tag < 4 ? 1 - member.rank : member.rank;
        Random random = Seed.random(Math.min(tag, 4));
        for (int round = 0; round < 150; round++) {
            byte[] bytes = Member.payload(round, random.nextInt(1 << random.nextInt(19)));
            byte[] got = new byte[bytes.length];
            boolean interrupt = random.nextInt(4) == 0;
            if (interrupt) {
                Thread.currentThread().interrupt();
            }
            if ((round + (tag < 4 ? member.rank : tag)) % 2 == 0) {
                inside(member, () -> member.await(member.send(peer, tag, bytes)));
            } else {
                inside(member, () -> member.await(member.receive(peer, tag < 4 ? tag : 9 - tag, got)));
                assertArrayEquals(bytes, got);
            }
            assertEquals(interrupt, Thread.interrupted());
        }
        return true;
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void theHelperMovesALargeSendWhileItsRankComputes(String btl) {
        byte[] bytes = Member.payload(0, 8 << 20);
        CountDownLatch received = new CountDownLatch(1);
        Member.run(2, "btl=" + btl, member -> {
            if (member.rank == 0) {
                SendRequest send = inside(member, () -> {
                    member.bml.progress().startHelper();
                    return member.send(1, 0, bytes);
                });
                received.await();
                member.bml.progress().lock().enter();
                member.await(send);
            } else {
                byte[] got = new byte[bytes.length];
                member.await(member.receive(0, 0, got));
                received.countDown();
                assertArrayEquals(bytes, got);
            }
        });
    }

    @Test
    void aTimedWaitGivesUpAndLeavesTheReceivePosted() {
        Member.run(1, "", member -> {
            RecvRequest receive = member.receive(0, 0, new byte[0]);
            assertFalse(member.bml.progress().await(receive, 3_000_000));
            member.send(0, 0, new byte[0]);
            assertTrue(member.bml.progress().await(receive, TimeUnit.MINUTES.toNanos(1)));
        });
    }
}
