package org.braidmpi.runtime.comm;

import static org.braidmpi.collectives.call.CallForm.BLOCKING;
import static org.braidmpi.runtime.comm.CollectiveCalls.IN_PLACE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.ProgressSettings;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.shm.SharedCollectiveSettings;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What the runtime adds to the algorithms: the meaning of the arguments, and their checks. */
class CollectiveCallsTest {
    private static final Type INT = Type.INT;
    private static final Reduction SUM = Reduction.of(Operator.SUM, INT);
    /** With messages, and then on a board. */
    private static final List<Settings> BOTH_WAYS = List.of(
            Settings.DEFAULTS.with(SharedCollectiveSettings.MOST_RANKS.name(), 0),
            Settings.DEFAULTS.with(SharedCollectiveSettings.AFTER_CALLS.name(), 0));

    /** One rank's view. */
    private record Own(Rank rank, Communicator world, int me, CollectiveCalls moves, ReductionCalls sums) {}

    private static void run(int size, Settings settings, Consumer<Own> body) {
        InProcessJob.onOneHost(size).run(bootstrap -> {
            try (Rank rank = Instance.open(bootstrap, settings, Bml.providers(), Rank.THREAD_SINGLE)) {
                rank.enter("test");
                rank.collectives().barrier(BLOCKING, rank.world());
                body.accept(new Own(rank, rank.world(), rank.world().ownRank(), rank.collectives(), rank.reductions()));
                rank.finish();
                rank.leave();
            }
        });
    }

    private static void runBothWays(int size, Consumer<Own> body) {
        BOTH_WAYS.forEach(settings -> run(size, settings, body));
    }

    private static void assertError(ErrorClass expected, String text, Executable call) {
        MpiError error = assertThrows(MpiError.class, call);
        assertEquals(expected, error.errorClass(), error.getMessage());
        assertTrue(error.getMessage().contains(text), error.getMessage());
    }

    @Test
    void shortFormsMeanInPlaceAtTheRootAndOneBufferElsewhere() {
        runBothWays(3, own -> {
            boolean root = own.me == 1;
            int[] data = root ? new int[] {-1, 0, 11, 0} : new int[] {-1, 10 + own.me};
            own.moves
                    .sending(IN_PLACE, 0, 0, null)
                    .receiving(data, 4, 1, INT)
                    .run(CollectiveKind.GATHER, BLOCKING, own.world, 1);
            assertArrayEquals(root ? new int[] {-1, 10, 11, 12} : new int[] {-1, 10 + own.me}, data);
            own.sums.run(CollectiveKind.REDUCE, BLOCKING, own.world, IN_PLACE, 0, data, 4, 1, null, INT, SUM, 1);
            assertEquals(root ? 32 : 10 + own.me, data[1]);
            own.moves
                    .sending(data, 4, 1, INT)
                    .receiving(IN_PLACE, 0, 0, null)
                    .run(CollectiveKind.SCATTER, BLOCKING, own.world, 1);
            assertEquals(own.me == 2 ? 12 : 32, data[1]);
            own.sums.run(CollectiveKind.ALL_REDUCE, BLOCKING, own.world, null, 0, data, 4, 1, null, INT, SUM, 0);
            own.sums.run(CollectiveKind.SCAN, BLOCKING, own.world, data, 4, data, 4, 1, null, INT, SUM, 0);
            assertEquals(76 * (own.me + 1), data[1]);
            int[] before = own.me == 0 ? null : new int[1];
            own.sums.run(
                    CollectiveKind.EX_SCAN, BLOCKING, own.world, new int[] {5}, 0, before, 0, 1, null, INT, SUM, 0);
            assertTrue(before == null || before[0] == 5 * own.me);
        });
    }

    @Test
    void oneNumberOfEachCommonTypeMeetsTheSameInABuffer() {
        runBothWays(3, own -> {
            float[] real = {9, 0.5f - own.me};
            long[] wide = {9, (1L << 40) - own.me};
            ByteBuffer bytes =
                    ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).putFloat(4, real[1]);
            own.sums.run(
                    CollectiveKind.ALL_REDUCE,
                    BLOCKING,
                    own.world,
                    null,
                    0,
                    own.me == 1 ? bytes : real,
                    4,
                    1,
                    null,
                    Type.FLOAT,
                    Reduction.of(Operator.SUM, Type.FLOAT),
                    0);
            assertEquals(-1.5f, own.me == 1 ? bytes.getFloat(4) : real[1]);
            own.sums.run(
                    CollectiveKind.REDUCE,
                    BLOCKING,
                    own.world,
                    IN_PLACE,
                    0,
                    wide,
                    8,
                    1,
                    null,
                    Type.LONG,
                    Reduction.of(Operator.MIN, Type.LONG),
                    1);
            assertArrayEquals(new long[] {9, (1L << 40) - (own.me == 0 ? 0 : 2)}, wide);
        });
    }

    @Test
    void displacementsCountExtentsButInTheWFormBytes() {
        run(2, Settings.DEFAULTS, own -> {
            Type wide = Types.resized(INT, 0, 8);
            int[] all = new int[7];
            int[] counts = {1, 2};
            own.moves
                    .sending(new int[] {own.me + 1, 9}, 0, own.me + 1, INT)
                    .receiving(all, 4, counts, new int[] {2, 0}, wide)
                    .run(CollectiveKind.ALL_GATHERV, BLOCKING, own.world, 0);
            assertArrayEquals(new int[] {0, 2, 0, 9, 0, 1, 0}, all);
            ByteBuffer out = ByteBuffer.allocate(12).order(ByteOrder.nativeOrder());
            out.putInt(8, 7 + own.me).putDouble(0, 0.5 + own.me);
            ByteBuffer in = ByteBuffer.allocate(17).order(ByteOrder.nativeOrder());
            int[] ones = {1, 1};
            Type[] sent = {INT, Type.DOUBLE};
            Type[] received = {sent[own.me], sent[own.me]};
            own.moves
                    .sending(out, ones, new int[] {8, 0}, sent)
                    .receiving(in, ones, new int[] {9, 1}, received)
                    .run(CollectiveKind.ALL_TO_ALLW, BLOCKING, own.world, 0);
            assertEquals(own.me == 0 ? 7 : 0.5, own.me == 0 ? in.getInt(9) : in.getDouble(9));
            assertEquals(own.me == 0 ? 8 : 1.5, own.me == 0 ? in.getInt(1) : in.getDouble(1));
        });
    }

    @Test
    void overlappingBuffersActAsIfTheInputWereCopied() {
        runBothWays(3, own -> {
            int[] data = {10 * own.me, 10 * own.me + 1, 10 * own.me + 2, -1};
            own.moves
                    .sending(data, 0, 1, INT)
                    .receiving(data, 4, 1, INT)
                    .run(CollectiveKind.ALL_TO_ALL, BLOCKING, own.world, 0);
            assertArrayEquals(new int[] {10 * own.me, own.me, 10 + own.me, 20 + own.me}, data);
            own.moves
                    .sending(data, 0, 1, INT)
                    .receiving(data, 0, 1, INT)
                    .run(CollectiveKind.ALL_GATHER, BLOCKING, own.world, 0);
            assertArrayEquals(new int[] {0, 10, 20, 20 + own.me}, data);
        });
    }

    @Test
    void badArgumentsAreNamedAndLeaveTheRanksInStep() {
        runBothWays(2, own -> {
            Communicator world = own.world;
            int[] one = {1};
            int[] two = {0, 0};
            assertError(
                    ErrorClass.ROOT,
                    "root is 2, but MPI_COMM_WORLD has ranks 0 to 1",
                    () -> own.moves.bcast(BLOCKING, world, one, 0, 1, INT, 2));
            assertError(
                    ErrorClass.COUNT,
                    "sendbuf is -1",
                    () -> own.moves
                            .sending(two, 0, -1, INT)
                            .receiving(new int[2], 0, 1, INT)
                            .run(CollectiveKind.ALL_TO_ALL, BLOCKING, world, 0));
            assertError(
                    ErrorClass.BUFFER,
                    "recvbuf has 1 elements",
                    () -> own.moves
                            .sending(two, 0, 1, INT)
                            .receiving(one, 0, 1, INT)
                            .run(CollectiveKind.ALL_GATHER, BLOCKING, world, 0));
            assertError(
                    ErrorClass.TYPE,
                    "sendbuf is a boolean[]",
                    () -> own.sums.run(
                            CollectiveKind.ALL_REDUCE,
                            BLOCKING,
                            world,
                            new boolean[4],
                            0,
                            one,
                            0,
                            1,
                            null,
                            INT,
                            SUM,
                            0));
            assertError(
                    ErrorClass.TYPE,
                    "recvtype is null",
                    () -> own.moves
                            .sending(one, 0, 1, INT)
                            .receiving(two, 0, 1, null)
                            .run(CollectiveKind.ALL_GATHER, BLOCKING, world, 0));
            assertError(
                    ErrorClass.OP,
                    "op is REPLACE",
                    () -> own.sums.run(
                            CollectiveKind.SCAN,
                            BLOCKING,
                            world,
                            one,
                            0,
                            two,
                            0,
                            1,
                            null,
                            INT,
                            Reduction.of(Operator.REPLACE, INT),
                            0));
            misuseBlocksAndRoots(own, world, one, two);
        });
    }

    private static void misuseBlocksAndRoots(Own own, Communicator world, int[] one, int[] two) {
        int[] shares = {1, -3};
        assertError(
                ErrorClass.COUNT,
                "recvcounts[1] is -3",
                () -> own.sums.run(
                        CollectiveKind.REDUCE_SCATTER, BLOCKING, world, two, 0, one, 0, 0, shares, INT, SUM, 0));
        assertError(
                ErrorClass.ARG,
                "displs has 1 entries",
                () -> own.moves
                        .sending(one, 0, 1, INT)
                        .receiving(two, 0, new int[] {1, 1}, one, INT)
                        .run(CollectiveKind.ALL_GATHERV, BLOCKING, world, 0));
        assertError(
                ErrorClass.BUFFER,
                "needs elements -1",
                () -> own.moves
                        .sending(one, 0, 1, INT)
                        .receiving(two, 0, new int[] {1, 1}, new int[] {0, -1}, INT)
                        .run(CollectiveKind.ALL_GATHERV, BLOCKING, world, 0));
        assertError(
                ErrorClass.TOPOLOGY,
                "no topology",
                () -> own.moves
                        .sending(one, 0, 1, INT)
                        .receiving(two, 0, 1, INT)
                        .run(CollectiveKind.NEIGHBOR_ALL_GATHER, BLOCKING, world, 0));
        // Only one side has these arguments, and the other completes its call.
        Executable gather = () -> own.moves
                .sending(one, 0, 1, INT)
                .receiving(null, 0, 1, INT)
                .run(CollectiveKind.GATHER, BLOCKING, world, 0);
        Executable reduce =
                () -> own.sums.run(CollectiveKind.REDUCE, BLOCKING, world, one, 0, new int[0], 0, 1, null, INT, SUM, 0);
        Executable bcast =
                () -> own.moves.bcast(BLOCKING, world, IntBuffer.allocate(1).asReadOnlyBuffer(), 0, 1, INT, 1);
        for (Executable call : List.of(gather, reduce, bcast)) {
            if (own.me == 0) {
                assertError(ErrorClass.BUFFER, "buf ", call);
            } else {
                org.junit.jupiter.api.Assertions.assertDoesNotThrow(call);
            }
        }
        own.sums.run(CollectiveKind.ALL_REDUCE, BLOCKING, world, one, 0, two, 0, 1, null, INT, SUM, 0);
        assertEquals(2, two[0]);
    }

    @Test
    void tooMuchDataIsTruncationAndTooLittleLeavesTheRestAlone() {
        runBothWays(4, own -> {
            int[] roomy = own.me == 0 ? new int[] {7} : new int[] {-1, -2 - own.me};
            own.moves.bcast(BLOCKING, own.world, roomy, 0, roomy.length, INT, 0);
            assertArrayEquals(own.me == 0 ? new int[] {7} : new int[] {7, -2 - own.me}, roomy);
            int[] tight = {0, 0, 0, 0, -1};
            assertError(
                    ErrorClass.TRUNCATE,
                    "bytes",
                    () -> own.moves
                            .sending(new int[8], 0, 2, INT)
                            .receiving(tight, 0, 1, INT)
                            .run(CollectiveKind.ALL_TO_ALL, BLOCKING, own.world, 0));
            assertEquals(-1, tight[4]);
        });
        runBothWays(2, own -> {
            int[] data = {own.me, own.me, own.me};
            if (own.me == 0) {
                own.moves.bcast(BLOCKING, own.world, data, 0, 3, INT, 0);
            } else {
                assertError(
                        ErrorClass.TRUNCATE,
                        "rank 0 sent",
                        () -> own.moves.bcast(BLOCKING, own.world, data, 0, 2, INT, 0));
                assertArrayEquals(new int[] {0, 0, 1}, data);
            }
            assertThrows(
                    MpiError.class,
                    () -> own.sums.run(
                            CollectiveKind.ALL_REDUCE,
                            BLOCKING,
                            own.world,
                            null,
                            0,
                            data,
                            0,
                            1 + own.me,
                            null,
                            INT,
                            SUM,
                            0));
        });
    }

    @Test
    void whatAUsersOperationThrowsReachesTheCallerAndNobodyHangs() {
        Reduction broken = Reduction.of(
                (in, inOut, count) -> {
                    throw new ArithmeticException("broken");
                },
                true,
                INT);
        runBothWays(4, own -> {
            int[] data = new int[5000];
            assertThrows(
                    ArithmeticException.class,
                    () -> own.sums.run(
                            CollectiveKind.ALL_REDUCE,
                            BLOCKING,
                            own.world,
                            null,
                            0,
                            data,
                            0,
                            data.length,
                            null,
                            INT,
                            broken,
                            0));
            Collective request = own.sums.run(
                    CollectiveKind.ALL_REDUCE,
                    CallForm.NONBLOCKING,
                    own.world,
                    null,
                    0,
                    data,
                    0,
                    1,
                    null,
                    INT,
                    broken,
                    0);
            own.rank.progress().await(request);
            assertInstanceOf(ArithmeticException.class, request.error().getCause());
        });
    }

    @Test
    void blockingCallsAllocateNothing() {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (Settings settings : BOTH_WAYS) {
            // A sleep may allocate, in the JDK's selector.
            run(
                    3,
                    settings.with(ProgressSettings.SPIN_MICROS.name(), Integer.MAX_VALUE)
                            .with(ProgressSettings.YIELD.name(), true),
                    own -> {
                        int[] in = new int[6000];
                        int[] out = new int[6000];
                        int[] counts = {1, 2, 3};
                        int[] starts = {0, 1, 3};
                        long least = Long.MAX_VALUE;
                        for (int round = 0; round < 20 && (round < 3 || !agreeOnZero(own, least)); round++) {
                            long before = threads.getCurrentThreadAllocatedBytes();
                            for (int i = 0; i < 20; i++) {
                                int count = i % 2 == 0 ? 1 : 2000;
                                own.moves.bcast(BLOCKING, own.world, in, 0, count, INT, 0);
                                own.sums.run(
                                        CollectiveKind.REDUCE,
                                        BLOCKING,
                                        own.world,
                                        in,
                                        0,
                                        out,
                                        0,
                                        count,
                                        null,
                                        INT,
                                        SUM,
                                        1);
                                own.sums.run(
                                        CollectiveKind.ALL_REDUCE,
                                        BLOCKING,
                                        own.world,
                                        in,
                                        0,
                                        out,
                                        0,
                                        count,
                                        null,
                                        INT,
                                        Reduction.of(Operator.MAX, INT),
                                        0);
                                own.moves
                                        .sending(in, 0, count, INT)
                                        .receiving(out, 0, count, INT)
                                        .run(CollectiveKind.ALL_GATHER, BLOCKING, own.world, 0);
                                own.moves
                                        .sending(in, 0, count, INT)
                                        .receiving(out, 0, count, INT)
                                        .run(CollectiveKind.ALL_TO_ALL, BLOCKING, own.world, 0);
                                own.moves
                                        .sending(in, 0, own.me + 1, INT)
                                        .receiving(out, 0, counts, starts, INT)
                                        .run(CollectiveKind.GATHERV, BLOCKING, own.world, 2);
                                own.sums.run(
                                        CollectiveKind.SCAN,
                                        BLOCKING,
                                        own.world,
                                        in,
                                        0,
                                        out,
                                        0,
                                        count,
                                        null,
                                        INT,
                                        SUM,
                                        0);
                                own.moves.barrier(BLOCKING, own.world);
                            }
                            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
                        }
                        assertEquals(0, least);
                    });
        }
    }

    private static boolean agreeOnZero(Own own, long value) {
        long[] most = {value};
        own.sums.run(
                CollectiveKind.ALL_REDUCE,
                BLOCKING,
                own.world,
                null,
                0,
                most,
                0,
                1,
                null,
                Type.LONG,
                Reduction.of(Operator.MAX, Type.LONG),
                0);
        return most[0] == 0;
    }

    /** Rank 0 sends one run of its array again and again, so that only rank 1 needs the memory. */
    @Tag(Lab.SLOW)
    @Test
    void totalsBeyondTwoGiB() {
        Lab.require(Runtime.getRuntime().maxMemory() > 3500L << 20, "needs a heap of 3.5 GiB");
        int run = 1 << 16;
        int runs = 4100;
        Type repeated = Types.resized(Types.contiguous(run, Type.LONG), 0, 0);
        long[] pattern = Seed.random().longs(run).toArray();
        long[] big = new long[run * runs];
        Reduction sum = Reduction.of(Operator.SUM, Type.LONG);
        runBothWays(2, own -> {
            boolean has = own.me == 1;
            Type type = has ? Type.LONG : repeated;
            Object data = has ? big : pattern;
            int count = has ? big.length : runs;
            own.moves.bcast(BLOCKING, own.world, data, 0, count, type, 0);
            own.sums.run(CollectiveKind.REDUCE, BLOCKING, own.world, IN_PLACE, 0, data, 0, count, null, type, sum, 1);
            own.moves
                    .sending(has ? IN_PLACE : pattern, 0, runs / 2, repeated)
                    .receiving(big, 0, big.length / 2, Type.LONG)
                    .run(CollectiveKind.GATHER, BLOCKING, own.world, 1);
            long[] doubled = Arrays.stream(pattern).map(value -> 2 * value).toArray();
            for (int i = 0; has && i < runs; i++) {
                // On Java 17, Arrays.equals on a range that starts past 2 GiB crashes the JVM.
                assertArrayEquals(i < runs / 2 ? pattern : doubled, Arrays.copyOfRange(big, i * run, (i + 1) * run));
            }
        });
    }
}
