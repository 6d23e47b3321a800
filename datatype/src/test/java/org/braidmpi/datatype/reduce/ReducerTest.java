package org.braidmpi.datatype.reduce;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class ReducerTest {
    private static final List<Type> INTEGERS =
            List.of(Type.BYTE, Type.SIGNED_BYTE, Type.CHAR, Type.SHORT, Type.INT, Type.LONG);
    private static final List<Operator> ARITHMETIC = List.of(Operator.SUM, Operator.PROD, Operator.MIN, Operator.MAX);

    private final Reducer reducer = new Reducer();
    private final Random random = Seed.random();

    @Test
    void integersAgreeWithExactArithmeticInEveryStorage() {
        for (Type type : INTEGERS) {
            for (Operator op : Operator.values()) {
                if (op != Operator.MINLOC && op != Operator.MAXLOC) {
                    check(
                            type,
                            op,
                            (a, b) ->
                                    exact(op, number(type, a), number(type, b)).longValue());
                }
            }
        }
    }

    @Test
    void realsAgreeWithJavaInEveryStorage() {
        for (Operator op : ARITHMETIC) {
            check(
                    Type.DOUBLE,
                    op,
                    (a, b) ->
                            Double.doubleToLongBits(real(op, Double.longBitsToDouble(a), Double.longBitsToDouble(b))));
            check(
                    Type.FLOAT,
                    op,
                    (a, b) -> Float.floatToIntBits(
                            (float) real(op, Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b))));
        }
    }

    @Test
    void booleans() {
        boolean[] in = {false, false, true, true};
        Map<Operator, String> expected = Map.of(
                Operator.LAND, "[false, false, false, true]",
                Operator.LOR, "[false, true, true, true]",
                Operator.LXOR, "[false, true, true, false]");
        expected.forEach((op, result) -> {
            boolean[] inOut = {false, true, false, true};
            combine(Reduction.of(op, Type.BOOLEAN), in, inOut, 4);
            assertEquals(result, Arrays.toString(inOut));
        });
    }

    @Test
    void complexNumbers() {
        double[] doubles = {3, 4, 0, 1};
        combine(Reduction.of(Operator.PROD, Type.DOUBLE_COMPLEX), new double[] {1, 2, 0, 1}, doubles, 2);
        assertArrayEquals(new double[] {-5, 10, -1, 0}, doubles);
        float[] floats = {3, 4};
        combine(Reduction.of(Operator.PROD, Type.FLOAT_COMPLEX), new float[] {1, 2}, floats, 1);
        combine(Reduction.of(Operator.SUM, Type.FLOAT_COMPLEX), new float[] {1, 2}, floats, 1);
        assertArrayEquals(new float[] {-4, 12}, floats);
    }

    @Test
    void locationsTakeTheLowerIndexOnATie() {
        int[] least = {5, 1, 5, 9, 7, 0, -2, 3};
        int[] most = least.clone();
        int[] in = {5, 2, 5, 4, 6, 8, 1, 0};
        combine(Reduction.of(Operator.MINLOC, Type.INT2), in, least, 4);
        combine(Reduction.of(Operator.MAXLOC, Type.INT2), in, most, 4);
        assertArrayEquals(new int[] {5, 1, 5, 4, 6, 8, -2, 3}, least);
        assertArrayEquals(new int[] {5, 1, 5, 4, 7, 0, 1, 0}, most);
        double[] reals = {0.0, 4, 1, 1, Double.NaN, 2};
        combine(Reduction.of(Operator.MINLOC, Type.DOUBLE2), new double[] {-0.0, 5, Double.NaN, 3, 1, 0}, reals, 3);
        assertArrayEquals(new double[] {0.0, 4, Double.NaN, 3, Double.NaN, 2}, reals);
    }

    @Test
    void packedPairsMayStraddleAPiece() {
        int pairs = Reducer.PIECE_BYTES / 4;
        Region in = Region.allocate(12 * pairs);
        Region inOut = Region.allocate(12 * pairs);
        for (int i = 0; i < pairs; i++) {
            in.bytes().putDouble(12 * i, i % 3).putInt(12 * i + 8, i);
            inOut.bytes().putDouble(12 * i, 1).putInt(12 * i + 8, -1);
        }
        Cursor target = new Cursor().bindBytes(inOut, 0, inOut.size());
        reducer.combine(Reduction.of(Operator.MAXLOC, Type.DOUBLE_INT), in, 0, target, inOut.size());
        for (int i = 0; i < pairs; i++) {
            assertEquals(i % 3 == 2 ? i : -1, inOut.getInt(12 * i + 8));
        }
    }

    @Test
    void aUsersOperationSeesItsOperandsInOrder() {
        UserOperation append = (in, inOut, count) -> {
            for (int i = 0; i < count; i++) {
                inOut.putInt(4 * i, in.getInt() * 10 + inOut.getInt(4 * i));
            }
            in.order(ByteOrder.BIG_ENDIAN).limit(0);
        };
        int count = 40_000;
        Operand[] in = new Operand[3];
        int[][] digits = new int[3][count];
        for (int i = 0; i < 3; i++) {
            Arrays.fill(digits[i], i + 1);
            in[i] = new Operand().of(new Cursor().bind(digits[i], 0, count, Type.INT));
        }
        reducer.fold(Reduction.of(append, false, Type.INT), in, 3, 0, in[1], 4L * count);
        assertTrue(Arrays.stream(digits[1]).allMatch(value -> value == 123));
    }

    @Test
    void wrongPairingsAreErrorsOfClassOp() {
        Map<Operator, Type> wrong = Map.of(
                Operator.BAND,
                Type.DOUBLE,
                Operator.LOR,
                Type.FLOAT,
                Operator.SUM,
                Type.BOOLEAN,
                Operator.MAX,
                Type.DOUBLE_COMPLEX,
                Operator.MINLOC,
                Type.INT,
                Operator.MIN,
                Type.INT2,
                Operator.PROD,
                Type.PACKED);
        wrong.forEach((op, type) -> {
            MpiError error = assertThrows(MpiError.class, () -> Reduction.of(op, type));
            assertEquals(ErrorClass.OP, error.errorClass());
            assertTrue(error.getMessage().contains(op + ", which is not defined for the type " + type));
        });
    }

    private void combine(Reduction reduction, Object in, Object inOut, int count) {
        Type type = reduction.type();
        Cursor target = new Cursor().bind(inOut, 0, count, type);
        reducer.combine(reduction, new Cursor().bind(in, 0, count, type), target, target.length());
    }

    private void check(Type type, Operator op, java.util.function.LongBinaryOperator reference) {
        Reduction reduction = Reduction.of(op, type);
        int width = (int) type.size();
        int count = Reducer.PIECE_BYTES / width + 1 + random.nextInt(50);
        int bytes = count * width;
        Region left = Region.allocate(bytes + 8);
        Region right = Region.allocate(bytes + 8);
        Region expected = Region.allocate(bytes + 8);
        long mask = -1L >>> (64 - 8 * width);
        for (int at = 0; at < bytes; at += width) {
            long a = randomBits(type);
            long b = randomBits(type);
            left.putLong(at, a);
            right.putLong(at, b);
            expected.putLong(at, reference.applyAsLong(a, b));
            assertEquals(reference.applyAsLong(a, b) & mask, reduction.combineBits(a, b) & mask, reduction::toString);
        }
        for (int shape = 0; shape < 4 * 4 * 6; shape++) {
            Operand a = place(type, left, bytes, shape % 4);
            Operand b = place(type, right, bytes, shape / 4 % 4);
            Operand out = shape / 16 == 4 ? a : shape / 16 == 5 ? b : place(type, left, bytes, shape / 16);
            reducer.combine(reduction, a, b, out, bytes);
            Region actual = Region.allocate(bytes);
            out.read(0, actual, 0, bytes);
            assertEquals(expected.bytes().slice(0, bytes), actual.bytes(), reduction + " in shape " + shape);
        }
    }

    /** A copy of the data: in an array, further on in an array, in an unaligned direct buffer, or in a region. */
    private Operand place(Type type, Region data, int bytes, int where) {
        Operand placed = new Operand();
        if (where == 3) {
            placed.of(Region.allocate(bytes + 8), 8);
        } else {
            Object storage = where == 2 ? ByteBuffer.allocateDirect(bytes + 3) : newArray(type, bytes + 8);
            placed.of(new Cursor().bindBytes(storage, where == 2 ? 3 : 8 * where, bytes));
        }
        placed.write(0, data, 0, bytes);
        return placed;
    }

    private static Object newArray(Type type, int bytes) {
        Class<?>[] elements = {
            byte.class, boolean.class, char.class, short.class, int.class, long.class, float.class, double.class
        };
        return java.lang.reflect.Array.newInstance(
                elements[type.base().ordinal()], bytes / type.base().width());
    }

    private long randomBits(Type type) {
        if (type == Type.DOUBLE) {
            return Double.doubleToLongBits(random.nextGaussian());
        } else if (type == Type.FLOAT) {
            return Float.floatToIntBits((float) random.nextGaussian());
        }
        return random.nextInt(4) == 0 ? 0 : random.nextLong();
    }

    private static BigInteger number(Type type, long bits) {
        int spare = 64 - 8 * (int) type.size();
        return BigInteger.valueOf(
                type == Type.BYTE || type == Type.CHAR ? bits << spare >>> spare : bits << spare >> spare);
    }

    private static BigInteger exact(Operator op, BigInteger a, BigInteger b) {
        int truths = Math.abs(a.signum()) + Math.abs(b.signum());
        return switch (op) {
            case SUM -> a.add(b);
            case PROD -> a.multiply(b);
            case MAX -> a.max(b);
            case MIN -> a.min(b);
            case BAND -> a.and(b);
            case BOR -> a.or(b);
            case BXOR -> a.xor(b);
            case LAND -> BigInteger.valueOf(truths / 2);
            case LOR -> BigInteger.valueOf((truths + 1) / 2);
            case LXOR -> BigInteger.valueOf(truths % 2);
            case REPLACE -> a;
            default -> b;
        };
    }

    private static double real(Operator op, double a, double b) {
        return switch (op) {
            case SUM -> a + b;
            case PROD -> a * b;
            case MAX -> a > b ? a : b;
            default -> a < b ? a : b;
        };
    }
}
