package mpi;

import static mpi.IntData.ints;
import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmSettings;
import org.braidmpi.collectives.algorithm.Family;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectiveTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
    void everySignatureInEveryFormAndStorageOverSharedMemory(int size) {
        run(InProcessJob.onOneHost(size), Settings.DEFAULTS.with("btl", "sm"), size <= 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    void overTcp(int size) {
        run(InProcessJob.onOneHost(size), Settings.DEFAULTS.with("btl", "tcp"), false);
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
    void eachAlgorithmForcedOverEachTransport(int size) {
        List<String> hosts =
                IntStream.range(0, size).mapToObj(rank -> "host" + rank / 3).toList();
        for (int choice = 0; choice < 4; choice++) {
            Settings settings = Settings.DEFAULTS;
            for (Family family : Family.values()) {
                List<Algorithm> all = Arrays.stream(Algorithm.values())
                        .filter(one -> one.family() == family)
                        .toList();
                settings = settings.with(
                        AlgorithmSettings.forcingName(family),
                        all.get(choice % all.size()).label());
            }
            run(InProcessJob.onOneHost(size), settings.with("btl", "sm"), false);
            run(new InProcessJob(hosts), settings.with("btl", "tcp"), false);
            Fabric fabric = new Fabric(Card.infiniBand());
            run(new InProcessJob(hosts), settings.with("mpi_yield_when_idle", true), List.of(fabric.provider()), false);
            fabric.assertClean();
        }
    }

    private static void run(InProcessJob job, Settings settings, boolean thorough) {
        run(job, settings, Bml.providers(), thorough);
    }

    /** Unless {@code thorough}, each storage gets one form, chosen at random so that all forms occur. */
    private static void run(InProcessJob job, Settings settings, List<BtlProvider> transports, boolean thorough) {
        long seed = Seed.random().nextLong();
        Ranks.run(job, settings, transports, MPI.THREAD_SINGLE, world -> {
            Random random = new Random(seed);
            int size = world.getSize();
            CartComm ring = world.createCart(new int[] {size}, new boolean[] {true}, false);
            int turn = random.nextInt(3);
            for (IntData kind : IntData.values()) {
                turn++;
                for (EveryCollective.Form form : EveryCollective.Form.values()) {
                    if (thorough || form.ordinal() == turn % 3) {
                        int n = random.nextInt(thorough ? 4 : 16) == 0 ? 17_000 : random.nextInt(40);
                        new EveryCollective(ring, form, kind, n, random.nextInt(size)).run();
                    }
                }
            }
        });
    }

    @MpiTest(ranks = 5, errorsReturn = true)
    void usersOperationsApplyInRankOrder(Intracomm world) throws Exception {
        int me = world.getRank();
        Datatype affine = Datatype.createContiguous(2, MPI.LONG);
        affine.commit();
        Op compose = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        assertSame(affine, type);
                        long[] left = (long[]) in;
                        long[] right = (long[]) inOut;
                        for (int i = 0; i < 2 * count; i += 2) {
                            right[i + 1] += left[i + 1] * right[i];
                            right[i] *= left[i];
                        }
                    }
                },
                false);
        long[] digits = {10, me + 1};
        world.allReduce(digits, 1, affine, compose);
        assertArrayEquals(new long[] {100_000, 12_345}, digits);
        assertFalse(compose.isCommutative() || compose.isNull());
        compose.free();
        assertTrue(compose.isNull());
        assertError(MPI.ERR_OP, "op has been freed", () -> world.allReduce(digits, 1, affine, compose));

        assertEquals(4, world.allReduce(me, Op.ofInts((left, right) -> right, false)));
        assertEquals(0L, world.allReduce((long) me, Op.ofLongs((left, right) -> left, false)));
        assertEquals(4f, world.allReduce((float) me, Op.ofFloats(Math::max, true)));
        Op closed;
        try (Op hypot = Op.ofDoubles(Math::hypot, true)) {
            closed = hypot;
            assertEquals(Math.sqrt(20), world.allReduce(2.0, hypot), 1e-12);
            assertError(MPI.ERR_OP, "lambda on", () -> world.allReduce(1, hypot));
        }
        assertTrue(closed.isNull());
        int[] ints = {me};
        long[] longs = {me};
        double[] doubles = {me};
        world.allReduce(ints, (a, b) -> a + b);
        world.allReduce(longs, Math::max);
        world.allReduce(doubles, (a, b) -> b);
        assertEquals("10 4 4.0", ints[0] + " " + longs[0] + " " + doubles[0]);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void aUsersReductionOutlivesItsDatatype(Intracomm world) throws Exception {
        Datatype one = Datatype.createContiguous(1, MPI.INT);
        one.commit();
        UserFunction add = new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
                ((int[]) inOut)[0] += ((int[]) in)[0];
            }
        };
        int[] sum = {world.getRank() + 1};
        Prequest reduction = world.allReduceInit(sum, 1, one, new Op(add, true));
        one.free();
        reduction.start();
        reduction.waitFor();
        assertEquals(3, sum[0]);
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void localReductionsAndDefaultsOfUserFunction() throws Exception {
        int[] pairs = {5, 3, 7, 1};
        Comm.reduceLocal(new int[] {5, 2, 6, 0}, pairs, 2, MPI.INT2, MPI.MAXLOC);
        assertArrayEquals(new int[] {5, 2, 7, 1}, pairs);
        UserFunction none = new UserFunction() {};
        ByteBuffer bytes = MPI.newByteBuffer(4);
        assertThrows(UnsupportedOperationException.class, () -> none.call(pairs, pairs, 1, MPI.INT));
        assertThrows(UnsupportedOperationException.class, () -> none.call(bytes, bytes, 1, MPI.INT));
        assertError(
                MPI.ERR_OP, "must override", () -> Comm.reduceLocal(new int[1], pairs, 1, MPI.INT, new Op(none, true)));
    }

    @MpiTest(ranks = 4, errorsReturn = true)
    void manyInFlightOnManyCommunicatorsAndRestarted(Intracomm world) throws Exception {
        Intracomm[] comms = {world.dup(), world.dup(), world};
        int[][] values = new int[60][1];
        Prequest[] requests = new Prequest[values.length];
        for (int i = 0; i < values.length; i++) {
            requests[i] = comms[i % 3].allReduceInit(values[i], 1, MPI.INT, MPI.SUM);
            values[i][0] = i;
        }
        for (int round = 0; round < 3; round++) {
            Prequest.startAll(requests);
            Request.waitAll(requests);
        }
        assertArrayEquals(ints(60, i -> 64 * i), ints(60, i -> values[i][0]));
    }
}
