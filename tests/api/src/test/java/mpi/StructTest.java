package mpi;

import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.api.Test;

class StructTest {
    /** Its accessors are within reach here, so it needs none of its own. */
    private static final class Plain extends Struct {
        @Override
        protected Data newData() {
            return new Data() {};
        }
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void fieldsArePackedAndTheExtentIsRounded() throws Exception {
        Struct struct = new Plain();
        assertEquals(List.of(0, 1, 9), List.of(struct.addByte(), struct.addDouble(), struct.addByte()));
        assertThrows(IllegalArgumentException.class, () -> struct.setOffset(9));
        assertThrows(IllegalArgumentException.class, () -> struct.addInt(-1));
        assertThrows(IllegalArgumentException.class, () -> struct.addLong(1 << 29));
        assertError(MPI.ERR_TYPE, "type is", () -> struct.addData(MPI.DATATYPE_NULL));
        assertEquals(List.of(10, 16), List.of(struct.getType().getSize(), struct.getExtent()));
        assertThrows(AssertionError.class, struct::addInt);
        assertThrows(AssertionError.class, () -> struct.setOffset(20));
    }

    @Test
    void everyKindOfFieldCrossesToAnotherRank() {
        Struct struct = new Plain();
        int[] one = {
            struct.addByte(),
            struct.addChar(),
            struct.addShort(),
            struct.addInt(),
            struct.addLong(),
            struct.addFloat(),
            struct.addDouble()
        };
        int[] two = {
            struct.setOffset(32).addByte(2),
            struct.addChar(2),
            struct.addShort(2),
            struct.addInt(2),
            struct.addLong(2),
            struct.addFloat(2),
            struct.addDouble(2)
        };
        assertArrayEquals(new int[] {0, 1, 3, 5, 9, 17, 21}, one);
        assertArrayEquals(new int[] {32, 34, 38, 42, 50, 66, 74}, two);
        Ranks.run(2, world -> {
            if (world.getRank() == 0) {
                byte[] records = new byte[2 * struct.getExtent()];
                Struct.Data data = struct.getData(records, 1);
                data.putByte(one[0], (byte) 1);
                data.putChar(one[1], 'b');
                data.putShort(one[2], (short) 3);
                data.putInt(one[3], 4);
                data.putLong(one[4], 5);
                data.putFloat(one[5], 6);
                data.putDouble(one[6], 7);
                data.putByte(two[0], 1, (byte) -1);
                data.putChar(two[1], 1, 'B');
                data.putShort(two[2], 1, (short) -3);
                data.putInt(two[3], 1, -4);
                data.putLong(two[4], 1, -5);
                data.putFloat(two[5], 1, -6);
                data.putDouble(two[6], 1, -7);
                struct.<Struct.Data>getData(records).putInt(one[3], 99);
                world.send(records, 2, struct.getType(), 1, 0);
            } else {
                ByteBuffer records = MPI.newByteBuffer(2 * struct.getExtent());
                world.recv(records.limit(0), 2, struct.getType(), 0, 0);
                Struct.Data data = struct.getData(records, 1);
                assertEquals(
                        List.of((byte) 1, 'b', (short) 3, 4, 5L, 6f, 7d),
                        List.of(
                                data.getByte(one[0]),
                                data.getChar(one[1]),
                                data.getShort(one[2]),
                                data.getInt(one[3]),
                                data.getLong(one[4]),
                                data.getFloat(one[5]),
                                data.getDouble(one[6])));
                assertEquals(
                        List.of((byte) -1, 'B', (short) -3, -4, -5L, -6f, -7d),
                        List.of(
                                data.getByte(two[0], 1),
                                data.getChar(two[1], 1),
                                data.getShort(two[2], 1),
                                data.getInt(two[3], 1),
                                data.getLong(two[4], 1),
                                data.getFloat(two[5], 1),
                                data.getDouble(two[6], 1)));
                assertEquals(-7, data.getBuffer().getDouble(82));
                assertEquals(99, struct.<Struct.Data>getData(records).getInt(one[3]));
            }
        });
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void recordsAndDatatypesNest() throws Exception {
        Struct outer = new Plain();
        int pair = outer.addStruct(MPI.doubleInt);
        int pairs = outer.addStruct(MPI.shortInt, 2);
        int number = outer.addData(MPI.FLOAT_COMPLEX);
        int numbers = outer.addData(MPI.DOUBLE_COMPLEX, 2);
        assertEquals(List.of(0, 16, 32, 40, 72), List.of(pair, pairs, number, numbers, outer.getExtent()));
        ByteBuffer memory = ByteBuffer.allocate(144).order(ByteOrder.BIG_ENDIAN);
        Struct.Data data = outer.getData(memory, 1);
        data.<DoubleInt, DoubleInt.Data>getData(MPI.doubleInt, pair).putIndex(1);
        data.<ShortInt, ShortInt.Data>getData(MPI.shortInt, pairs, 1).putIndex(2);
        FloatComplex.get(data.getBuffer(MPI.FLOAT_COMPLEX, number)).putImag(3);
        DoubleComplex.get(data.getBuffer(MPI.DOUBLE_COMPLEX, numbers, 1)).putReal(4);
        assertEquals(
                List.of(1, 2, 3f, 4d),
                List.of(memory.getInt(80), memory.getInt(100), memory.getFloat(108), memory.getDouble(128)));
    }

    private static byte[] maxLoc(byte[] pairs, Datatype type) throws MPIException {
        MPI.COMM_WORLD.allReduce(pairs, 2, type, MPI.MAXLOC);
        return pairs;
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void pairViewsMatchTheirDatatypes(Intracomm world) throws Exception {
        int rank = world.getRank();
        int value = rank == 1 ? 9 : -rank;
        byte[] pairs = new byte[32];
        Int2.Data ints = MPI.int2.getData(pairs, 1);
        ints.putValue(value);
        ints.putIndex(rank);
        maxLoc(pairs, MPI.INT2);
        assertEquals(List.of(9, 1), List.of(ints.getValue(), ints.getIndex()));
        ShortInt.Data shorts = MPI.shortInt.getData(pairs, 1);
        shorts.putValue((short) value);
        shorts.putIndex(rank);
        maxLoc(pairs, MPI.SHORT_INT);
        assertEquals(List.of((short) 9, 1), List.of(shorts.getValue(), shorts.getIndex()));
        FloatInt.Data floats = MPI.floatInt.getData(pairs, 1);
        floats.putValue(value);
        floats.putIndex(rank);
        maxLoc(pairs, MPI.FLOAT_INT);
        assertEquals(List.of(9f, 1), List.of(floats.getValue(), floats.getIndex()));
        LongInt.Data longs = MPI.longInt.getData(pairs, 1);
        longs.putValue(value);
        longs.putIndex(rank);
        maxLoc(pairs, MPI.LONG_INT);
        assertEquals(List.of(9L, 1), List.of(longs.getValue(), longs.getIndex()));
        DoubleInt.Data doubles = MPI.doubleInt.getData(pairs, 1);
        doubles.putValue(value);
        doubles.putIndex(rank);
        maxLoc(pairs, MPI.DOUBLE_INT);
        assertEquals(List.of(9d, 1), List.of(doubles.getValue(), doubles.getIndex()));
    }

    @Test
    void complexViewsAreLive() {
        float[] floats = {1, 2, 3, 4};
        FloatComplex.get(floats).putReal(5);
        FloatComplex.get(floats, 1).putImag(6);
        assertArrayEquals(new float[] {5, 2, 3, 6}, floats);
        FloatBuffer floatBuffer = FloatBuffer.wrap(floats).position(1).limit(2);
        assertEquals(
                List.of(2f, 3f),
                List.of(
                        FloatComplex.get(floatBuffer).getImag(),
                        FloatComplex.get(floatBuffer, 1).getReal()));
        assertEquals(
                FloatBuffer.wrap(new float[] {3, 6}),
                FloatComplex.get(floats, 1).getBuffer());

        double[] doubles = {1, 2, 3, 4};
        DoubleComplex.get(doubles).putReal(5);
        DoubleComplex.get(doubles, 1).putImag(6);
        assertArrayEquals(new double[] {5, 2, 3, 6}, doubles);
        DoubleBuffer doubleBuffer = DoubleBuffer.wrap(doubles).position(1).limit(2);
        assertEquals(
                List.of(2d, 3d),
                List.of(
                        DoubleComplex.get(doubleBuffer).getImag(),
                        DoubleComplex.get(doubleBuffer, 1).getReal()));
        assertEquals(
                DoubleBuffer.wrap(new double[] {3, 6}),
                DoubleComplex.get(doubles, 1).getBuffer());

        ByteBuffer bytes = ByteBuffer.allocate(32)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(12, 7)
                .putDouble(16, 8);
        assertEquals(
                List.of(7f, 8d),
                List.of(
                        FloatComplex.get(bytes, 1).getImag(),
                        DoubleComplex.get(bytes, 1).getReal()));
    }
}
