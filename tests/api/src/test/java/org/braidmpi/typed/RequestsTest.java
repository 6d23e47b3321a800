package org.braidmpi.typed;

import static org.braidmpi.BraidException.Kind.CANCELLED;
import static org.braidmpi.BraidException.Kind.TIMED_OUT;
import static org.braidmpi.BraidException.Kind.WRONG_TYPE;
import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.BraidException;
import org.braidmpi.Communicator;
import org.braidmpi.Nonblocking;
import org.braidmpi.Received;
import org.braidmpi.Request;
import org.braidmpi.Status;
import org.braidmpi.junit.MpiTest;

class RequestsTest {
    @MpiTest(ranks = 3)
    void aRingOfLargeObjectsDoesNotDeadlock(Communicator world) {
        List<String> own = new ArrayList<>(List.of(String.valueOf(world.rank()).repeat(12 << 20)));
        Request<Void> sending = world.nonblocking().send(own, (world.rank() + 1) % 3);
        own.clear();
        Received<List<String>> got = world.receive(List.class, (world.rank() + 2) % 3);
        sending.await();
        assertEquals(String.valueOf(got.source()).repeat(12 << 20), got.value().get(0));
    }

    @MpiTest(ranks = 1)
    void aRequestOutlastsItsTimeLimitAndKeepsItsResult(Communicator world) {
        Nonblocking start = world.nonblocking();
        Request<Received<String>> first = start.receive(String.class, 0, 1);
        Request<Received<String>> second = start.receive(String.class, 0, 2);
        assertFalse(first.isDone());
        assertError(TIMED_OUT, () -> first.await(Duration.ofMillis(5)), "nonblocking.receive was not done within 5 ms");
        world.send("two", 0, 2);
        assertSame(second, Request.awaitAny(List.of(first, second)));
        assertError(TIMED_OUT, () -> Request.awaitAll(List.of(first, second), Duration.ofMillis(5)));
        world.send("one", 0, 1);
        List<Received<String>> both = List.of(new Received<>("one", 0, 1), new Received<>("two", 0, 2));
        assertEquals(both, Request.awaitAll(List.of(first, second), Duration.ofDays(1_000_000)));
        assertEquals(both, Request.awaitAll(List.of(first, second)));
        assertSame(first.await(), first.future().join());
        assertFalse(first.cancel());
    }

    @MpiTest(ranks = 1)
    void aCancelledReceiveTakesNothing(Communicator world) {
        int[] memory = new int[2];
        Request<Status> cancelled = world.nonblocking().receiveInto(memory, 0);
        assertTrue(cancelled.cancel());
        assertError(CANCELLED, cancelled::await);
        world.send(new int[] {4}, 0, 9);
        Status status = world.nonblocking().receiveInto(memory, 0, 9).await();
        assertEquals(List.of(4, 9, 1L), List.of(memory[0], status.tag(), status.count()));
    }

    @MpiTest(ranks = 2)
    void futuresCompleteWithNoFurtherCall(Communicator world) throws Exception {
        int other = 1 - world.rank();
        CompletableFuture<Integer> length = world.nonblocking()
                .receive(Samples.Particle[].class, other)
                .future()
                .thenApply(got -> got.value().length);
        CompletableFuture<List<String>> names =
                world.nonblocking().allGather("r" + world.rank()).future();
        CompletableFuture<?> wrong =
                world.nonblocking().receive(int[].class, other).future();
        world.nonblocking().send(Samples.particles(0, 20_000), other);
        world.nonblocking().send("text", other);
        assertEquals(20_000, length.get());
        assertEquals(List.of("r0", "r1"), names.get());
        assertEquals(
                WRONG_TYPE,
                ((BraidException) assertThrows(ExecutionException.class, wrong::get)
                                .getCause())
                        .kind());
    }

    @MpiTest(ranks = 1)
    void everyThreadLearnsOfACancellation(Communicator world) {
        Request<?> never = world.nonblocking().receive(String.class, 0, 1);
        for (int round = 0; round < 200; round++) {
            Request<?> shared = world.nonblocking().receiveInto(new int[1], 0, 0);
            CompletableFuture<?> waiter = CompletableFuture.runAsync(() -> assertError(CANCELLED, shared::await));
            CompletableFuture<?> any = CompletableFuture.supplyAsync(() -> Request.awaitAny(List.of(shared, never)));
            LockSupport.parkNanos(round * 5_000L);
            if (round % 2 == 0) {
                shared.future();
            }
            assertTrue(shared.cancel());
            Request<?> next = world.nonblocking().receiveInto(new int[1], 0, 0);
            waiter.join();
            assertSame(shared, any.join());
            assertTrue(next.cancel());
        }
        assertTrue(never.cancel());
    }
}
