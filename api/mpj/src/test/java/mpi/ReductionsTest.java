package mpi;

import static mpi.Jobs.assertRefused;
import static mpi.Jobs.ints;
import static mpi.Jobs.rank;
import static mpi.Jobs.size;
import static mpi.Jobs.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReductionsTest {
    private static final List<Element> NUMBERS = List.of(
            new Element(MPI.BYTE, byte.class, i -> (byte) i),
            new Element(MPI.SHORT, short.class, i -> (short) i),
            new Element(MPI.INT, int.class, i -> i),
            new Element(MPI.LONG, long.class, i -> (long) i),
            new Element(MPI.FLOAT, float.class, i -> (float) i),
            new Element(MPI.DOUBLE, double.class, i -> (double) i));

    /** Appends the digits of the higher rank, so that the order shows. */
    private static final Op JOIN = new Op(
            new User_function() {
                @Override
                public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype type) {
                    for (int i = 0; i < count; i++) {
                        String joined = "" + Array.get(in, inOffset + i) + Array.get(inOut, inOutOffset + i);
                        Array.set(inOut, inOutOffset + i, type == MPI.INT ? (Object) Integer.valueOf(joined) : joined);
                    }
                }
            },
            false,
            77);

    private static int fold(IntBinaryOperator rule, int lastRank, IntBinaryOperator input, int i) {
        return IntStream.rangeClosed(0, lastRank)
                .map(r -> input.applyAsInt(r, i))
                .reduce(rule)
                .orElseThrow();
    }

    private static void everyForm(Element e, Op op, IntBinaryOperator rule, IntBinaryOperator input) {
        int last = size() - 1;
        int[] own = IntStream.range(-1, 2 * size())
                .map(i -> i < 0 ? 9 : input.applyAsInt(rank(), i))
                .toArray();
        int[] total = ints(0, 0, fold(rule, last, input, 0), fold(rule, last, input, 1), 0);
        Object out = e.of(own);

        Object in = e.blank(5);
        world().Reduce(out, 1, in, 2, 2, e.type(), op, last);
        e.assertHolds(in, rank() == last ? total : new int[5]);
        in = e.blank(5);
        world().Allreduce(out, 1, in, 2, 2, e.type(), op);
        e.assertHolds(in, total);
        world().Scan(out, 1, in, 2, 2, e.type(), op);
        e.assertHolds(in, 0, 0, fold(rule, rank(), input, 0), fold(rule, rank(), input, 1), 0);
        int[] twos = IntStream.range(0, size()).map(r -> 2).toArray();
        world().Reduce_scatter(out, 1, in, 2, twos, e.type(), op);
        e.assertHolds(in, 0, 0, fold(rule, last, input, 2 * rank()), fold(rule, last, input, 2 * rank() + 1), 0);
        e.assertHolds(out, own);

        Object both = e.of(9, own[1], own[2], 9);
        world().Allreduce(both, 1, both, 2, 2, e.type(), op);
        e.assertHolds(both, 9, own[1], total[2], total[3]);
        both = e.of(9, own[1]);
        world().Allreduce(both, 1, both, 1, 1, e.type(), op);
        e.assertHolds(both, 9, total[2]);
        world().Reduce_scatter(out, 1, out, 1, twos, e.type(), op);
        assertEquals(Array.get(in, 3), Array.get(out, 2));

        Object local = e.of(input.applyAsInt(1, 0));
        world().Reduce_local(e.of(input.applyAsInt(0, 0)), local, 1, e.type(), op);
        e.assertHolds(local, fold(rule, 1, input, 0));
    }

    @Test
    void arithmeticIsSigned() {
        Jobs.atEachSize(() -> {
            IntBinaryOperator input = (rank, i) -> ints(-2, 1, 2, -1, 3)[(rank + i) % 5];
            for (Element e : NUMBERS) {
                everyForm(e, MPI.SUM, Integer::sum, input);
                everyForm(e, MPI.PROD, (a, b) -> a * b, input);
                everyForm(e, MPI.MAX, Math::max, input);
                everyForm(e, MPI.MIN, Math::min, input);
            }
        });
    }

    @Test
    void bitsAndTruths() {
        Jobs.atEachSize(() -> {
            IntBinaryOperator input = (rank, i) -> 64 | (7 * rank + 3 * i);
            for (Element e : NUMBERS.subList(0, 4)) {
                everyForm(e, MPI.BAND, (a, b) -> a & b, input);
                everyForm(e, MPI.BOR, (a, b) -> a | b, input);
                everyForm(e, MPI.BXOR, (a, b) -> a ^ b, input);
            }
            Element truth = Element.ALL.get(3);
            IntBinaryOperator truths = (rank, i) -> i == 0 ? 1 : (rank + i) % 2;
            everyForm(truth, MPI.LAND, (a, b) -> a & b, truths);
            everyForm(truth, MPI.LOR, (a, b) -> a | b, truths);
            everyForm(truth, MPI.LXOR, (a, b) -> a ^ b, truths);
        });
    }

    @Test
    void aUsersOperationKeepsTheRankOrder() {
        Jobs.atEachSize(() -> {
            IntBinaryOperator rule = (a, b) -> Integer.parseInt("" + a + b);
            IntBinaryOperator input = (rank, i) -> 1 + (rank + i) % 9;
            everyForm(NUMBERS.get(2), JOIN, rule, input);
            everyForm(new Element(MPI.OBJECT, String.class, Integer::toString), JOIN, rule, input);
            assertEquals(77, JOIN.opCode);
        });
    }

    @Test
    void pairsTakeTheLowerIndexInATie() {
        Jobs.atEachSize(() -> {
            List<Datatype> pairs = List.of(MPI.SHORT2, MPI.INT2, MPI.LONG2, MPI.FLOAT2, MPI.DOUBLE2);
            for (int i = 0; i < pairs.size(); i++) {
                Element e = NUMBERS.get(i + 1);
                Object out = e.of(9, rank() - 2, rank(), 4, 20 - rank());
                Object in = e.blank(7);
                world().Allreduce(out, 1, in, 3, 2, pairs.get(i), MPI.MAXLOC);
                e.assertHolds(in, 0, 0, 0, size() - 3, size() - 1, 4, 21 - size());
                world().Allreduce(out, 1, in, 3, 2, pairs.get(i), MPI.MINLOC);
                e.assertHolds(in, 0, 0, 0, -2, 0, 4, 21 - size());
            }
        });
    }

    @Test
    void aUsersFunctionSeesTheWholeOfALongArray() {
        int count = 300_000;
        Op whole = new Op(
                new User_function() {
                    @Override
                    public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int items, Datatype type) {
                        assertEquals(count, items);
                        Arrays.setAll((long[]) inOut, i -> ((long[]) inOut)[i] + ((long[]) in)[i]);
                    }
                },
                true);
        Jobs.withPeers(() -> {
            long[] out = IntStream.rangeClosed(0, count).asLongStream().toArray();
            long[] in = new long[count + 1];
            world().Allreduce(out, 1, in, 1, count, MPI.LONG, whole);
            assertArrayEquals(Arrays.stream(out).map(x -> x * size()).toArray(), in);
        });
        whole.free();
    }

    @Test
    void derivedTypesLeaveTheirGapsAlone() {
        Op ends = new Op(
                new User_function() {
                    @Override
                    public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype type) {
                        for (int i = 0; i < 3 * count; i += i % 3 == 0 ? 2 : 1) {
                            Array.set(
                                    inOut,
                                    inOutOffset + i,
                                    (int) Array.get(in, inOffset + i) + (int) Array.get(inOut, inOutOffset + i));
                        }
                    }
                },
                true);
        Jobs.atEachSize(() -> {
            Element boxed = new Element(MPI.OBJECT, Integer.class, i -> i);
            for (Op op : List.of(ends, MPI.SUM)) {
                for (Element e : op == ends ? List.of(NUMBERS.get(2), boxed) : NUMBERS) {
                    Object in = e.of(7, 7, 7, 7, 7, 7, 7, 7);
                    world().Allreduce(e.of(9, 1, 9, 2, 3, 9, 4), 1, in, 2, 2, Datatype.Vector(2, 1, 2, e.type()), op);
                    e.assertHolds(in, 7, 7, size(), 7, 2 * size(), 3 * size(), 7, 4 * size());
                }
            }
        });
    }

    @Test
    void badOperationsAreNamed() {
        Jobs.run(2, () -> {
            String[] texts = {"a"};
            double[] numbers = {1};
            assertRefused("objects need", () -> world().Allreduce(texts, 0, texts, 0, 1, MPI.OBJECT, MPI.SUM));
            assertRefused("sendbuf is null", () -> world().Allreduce(null, 0, texts, 0, 1, MPI.OBJECT, JOIN));
            assertRefused("op is BAND", () -> world().Allreduce(numbers, 0, numbers, 0, 1, MPI.DOUBLE, MPI.BAND));
            assertRefused("op is null", () -> world().Scan(numbers, 0, numbers, 0, 1, MPI.DOUBLE, null));
            assertRefused(
                    "recvcounts[1] is -1",
                    () -> world().Reduce_scatter(numbers, 0, numbers, 0, ints(1, -1), MPI.DOUBLE, MPI.SUM));
        });
    }
}
