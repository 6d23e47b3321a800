package org.braidmpi.typed;

import static org.braidmpi.BraidException.Kind.TASK_FAILED;
import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.braidmpi.Communicator;
import org.braidmpi.TaskPool;
import org.braidmpi.junit.MpiTest;

/** Ranks are threads here, so tasks can meet at static fields. */
class TaskPoolTest {
    private static final Map<String, CountDownLatch> LATCHES = new ConcurrentHashMap<>();

    record Square(int of) implements Callable<Integer> {
        @Override
        public Integer call() {
            return of * of;
        }
    }

    record Opener(String latch) implements Runnable {
        @Override
        public void run() {
            LATCHES.get(latch).countDown();
        }
    }

    static final class Heavy extends RuntimeException {
        final Object notSerializable = new Object();
    }

    @MpiTest(ranks = {1, 2, 4})
    void tasksOfEveryFormGiveTheirResults(Communicator world) throws Exception {
        TaskPool.run(world, pool -> {
            Samples.Point captured = new Samples.Point(2, 3);
            assertEquals(
                    new Samples.Point(3, 2),
                    pool.submit(() -> new Samples.Point(captured.y(), (float) captured.x()))
                            .get());
            List<Integer> inputs = IntStream.range(0, 3000).boxed().toList();
            assertEquals(inputs.stream().map(n -> n * captured.x()).toList(), pool.map(n -> n * captured.x(), inputs));
            assertEquals(Arrays.asList(null, "b"), pool.map(text -> text, Arrays.asList(null, "b")));
            assertEquals(
                    9,
                    pool.invokeAll(List.of(new Square(2), new Square(3))).get(1).get());
            assertEquals(
                    4,
                    pool.invokeAll(List.of(new Square(2), new Square(3)), 1, TimeUnit.MINUTES)
                            .get(0)
                            .get());
            assertEquals(16, pool.invokeAny(List.of(new Square(4), new Square(-4))));
            LATCHES.put("forms", new CountDownLatch(2));
            pool.execute(new Opener("forms"));
            assertSame(captured, pool.submit(new Opener("forms"), captured).get());
            LATCHES.get("forms").await();
            Future<Integer> last = pool.submit(new Square(5));
            assertFalse(pool.isShutdown() || pool.isTerminated());
            pool.shutdown();
            assertThrows(RejectedExecutionException.class, () -> pool.submit(() -> 1));
            assertTrue(pool.awaitTermination(1, TimeUnit.MINUTES) && pool.isTerminated() && last.isDone());
        });
        assertEquals(world.size(), world.allGather(0).size());
    }

    @MpiTest(ranks = 2)
    void anExceptionComesWithTheWorkersStack(Communicator world) throws Exception {
        TaskPool.run(world, pool -> {
            Throwable cause = assertThrows(ExecutionException.class, pool.submit(() -> Integer.parseInt("x"))::get)
                    .getCause();
            assertInstanceOf(NumberFormatException.class, cause);
            assertTrue(Arrays.toString(cause.getStackTrace()).contains("Integer.parseInt"));
            assertTrue(cause.getSuppressed()[0].getMessage().contains("ran at rank 1 on"));
            cause = assertThrows(ExecutionException.class, pool.submit(() -> {
                        throw new Heavy();
                    })::get)
                    .getCause();
            assertTrue(cause.getMessage().contains("Heavy")
                    && cause.getStackTrace()[0].getClassName().endsWith("TaskPoolTest"));
            assertError(
                    TASK_FAILED, () -> pool.map(n -> 1 / n, List.of(1, 0, 2)), "input number 1", "ArithmeticException");
            assertError(TASK_FAILED, () -> pool.map(n -> new Object(), List.of(1)), "the result cannot be serialized");
            Callable<Integer> plain = () -> 1;
            assertTrue(assertThrows(RejectedExecutionException.class, () -> pool.submit(plain))
                    .getMessage()
                    .contains("TaskPool.Task"));
        });
    }

    /** The three slow tasks end only if they run at once, though they come amid short ones, which go in batches. */
    @MpiTest(ranks = 4)
    void slowTasksDoNotWaitBehindEachOther(Communicator world) {
        TaskPool.run(world, pool -> {
            LATCHES.put("slow", new CountDownLatch(3));
            List<Boolean> met = pool.map(
                    n -> {
                        if (n / 3 == 2000) {
                            LATCHES.get("slow").countDown();
                            return LATCHES.get("slow").await(20, TimeUnit.SECONDS);
                        }
                        return true;
                    },
                    IntStream.range(0, 9000).boxed().toList());
            assertEquals(Collections.nCopies(9000, true), met);
        });
    }

    @MpiTest(ranks = 2)
    void tasksThatHaveNotBegunCanBeDropped(Communicator world) throws Exception {
        TaskPool.run(world, pool -> {
            LATCHES.put("drop", new CountDownLatch(1));
            Future<Boolean> running = pool.submit(() -> LATCHES.get("drop").await(20, TimeUnit.SECONDS));
            Future<Integer> queued = pool.submit(() -> 1);
            assertEquals(List.of(queued), pool.shutdownNow());
            LATCHES.get("drop").countDown();
            assertTrue(running.get() && queued.isCancelled());
        });
    }
}
