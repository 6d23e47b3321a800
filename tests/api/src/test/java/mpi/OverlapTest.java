package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.runtime.instance.RankSlot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rank that starts a request and then makes no call. Ranks are threads, so a latch can tell it when to go on. */
class OverlapTest {
    private static final int COUNT = 1 << 20;

    private static Settings over(String btl) {
        return Settings.DEFAULTS.with("btl", btl);
    }

    private static double[] numbers() {
        return IntStream.range(0, COUNT).asDoubleStream().toArray();
    }

    @ParameterizedTest
    @CsvSource({"sm, false", "sm, true", "tcp, false", "tcp, true"})
    void aLongSendArrives(String btl, boolean buffered) {
        CountDownLatch arrived = new CountDownLatch(1);
        Ranks.run(2, over(btl), world -> {
            if (world.getRank() == 1) {
                double[] in = new double[COUNT];
                world.recv(in, COUNT, MPI.DOUBLE, 0, 0);
                assertArrayEquals(numbers(), in);
                arrived.countDown();
            } else if (buffered) {
                MPI.attachBuffer(new byte[8 * COUNT + MPI.BSEND_OVERHEAD]);
                world.bSend(numbers(), COUNT, MPI.DOUBLE, 1, 0);
                arrived.await();
            } else {
                Request send = world.iSend(numbers(), COUNT, MPI.DOUBLE, 1, 0);
                arrived.await();
                send.waitFor();
            }
        });
    }

    /** The second time, the thread has to be woken from its rest. */
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void aLongReceiveLetsItsSenderFinish(String btl) {
        Semaphore sent = new Semaphore(0);
        Ranks.run(2, over(btl), world -> {
            for (int round = 0; round < 2; round++) {
                if (world.getRank() == 0) {
                    world.send(numbers(), COUNT, MPI.DOUBLE, 1, 0);
                    sent.release();
                } else {
                    double[] in = new double[COUNT];
                    Request receive = world.iRecv(in, COUNT, MPI.DOUBLE, 0, 0);
                    sent.acquire();
                    receive.waitFor();
                    assertArrayEquals(numbers(), in);
                    Thread.sleep(200);
                }
            }
        });
    }

    @Test
    void aCollectiveEndsElsewhere() {
        CountDownLatch ended = new CountDownLatch(2);
        Ranks.run(3, world -> {
            double[] sum = new double[COUNT];
            Request request = world.iAllReduce(numbers(), sum, COUNT, MPI.DOUBLE, MPI.SUM);
            if (world.getRank() == 0) {
                ended.await();
            }
            request.waitFor();
            ended.countDown();
            assertEquals(3.0 * (COUNT - 1), sum[COUNT - 1]);
        });
    }

    @Test
    void aUsersOperationRunsOnlyOnTheProgramsThread() {
        Ranks.run(2, world -> {
            Thread own = Thread.currentThread();
            Op op = Op.ofLongs((a, b) -> Thread.currentThread().equals(own) ? a + b : -1, true);
            long[] values = new long[50_000];
            Arrays.fill(values, 1);
            int other = 1 - world.getRank();
            Request[] requests = {
                world.iAllReduce(values, values.length, MPI.LONG, op),
                world.iRecv(new double[COUNT], COUNT, MPI.DOUBLE, other, 0),
                world.iSend(numbers(), COUNT, MPI.DOUBLE, other, 0)
            };
            Thread.sleep(50);
            Request.waitAll(requests);
            assertEquals(2L * values.length, Arrays.stream(values).sum());
        });
    }

    @ParameterizedTest
    @CsvSource({"100, true, false", "100000, false, false", "100000, true, true"})
    void onlyALongRequestStartsAThreadAndNoneMakesTheLockDear(int count, boolean allowed, boolean starts) {
        Ranks.run(1, allowed ? Settings.DEFAULTS : Settings.DEFAULTS.with("mpi_async_progress", false), world -> {
            Request receive = world.iRecv(new double[count], count, MPI.DOUBLE, 0, 0);
            world.send(new double[count], count, MPI.DOUBLE, 0, 0);
            receive.waitFor();
            Thread[] threads = new Thread[100];
            assertEquals(
                    starts,
                    Arrays.stream(threads, 0, Thread.enumerate(threads))
                            .anyMatch(thread -> thread.getName().equals("braid-background")));
            assertFalse(RankSlot.current().rank().progress().lock().isShared());
        });
    }
}
