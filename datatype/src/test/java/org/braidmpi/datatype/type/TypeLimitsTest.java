package org.braidmpi.datatype.type;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.BufferCheck;
import org.junit.jupiter.api.Test;

class TypeLimitsTest {
    private static Type struct(int gap, Type first, Type second) {
        return Types.struct(new int[] {1, 1}, new int[] {0, gap}, 1, new Type[] {first, second});
    }

    @Test
    void nestingNeedsNoStack() {
        int levels = 50_000;
        Type type = Type.SHORT;
        for (int i = 0; i < levels; i++) {
            type = Types.struct(
                    new int[] {1, 1}, new int[] {0, 4}, 1, new Type[] {i % 2 == 0 ? Type.BYTE : Type.SHORT, type});
        }
        long size = 2 + 3L * levels / 2;
        assertEquals(size, type.size());
        assertEquals(levels, type.elementsIn(size - 2));
        for (Type same : List.of(type, TypeCodec.decode(ByteBuffer.wrap(TypeCodec.encode(type))))) {
            assertEquals(4L * levels + 1, TypePropertiesTest.walk(same, 0, (int) size)[(int) size - 1]);
            assertEquals(4L * levels, TypePropertiesTest.walk(same, size - 2, 1)[0]);
        }
    }

    @Test
    void hugeTypesAreNeverUnrolled() {
        Type huge = Types.vector(1 << 20, 3, 5, Types.vector(1 << 30, 1, 2, Type.SHORT));
        assertEquals(3L << 51, huge.size());
        assertEquals(huge.trueExtent() - 1, TypePropertiesTest.walk(huge, huge.size() - 1, 1)[0]);
        assertTrue(TypeCodec.encode(huge).length < 64);

        Type doubled = struct(3, Type.BYTE, Type.SHORT);
        for (int i = 0; i < 25; i++) {
            doubled = Types.struct(new int[] {1, 1, 1}, new int[] {0, 1, 7}, 1, new Type[] {doubled, doubled, doubled});
        }
        assertEquals(2 * (long) Math.pow(3, 25), doubled.elementsIn(doubled.size()));
        assertTrue(TypeCodec.encode(doubled).length < 1000);
    }

    @Test
    void overflowIsAnError() {
        Type large = Types.contiguous(Integer.MAX_VALUE, Type.DOUBLE);
        assertEquals(
                ErrorClass.ARG,
                assertThrows(MpiError.class, () -> Types.contiguous(Integer.MAX_VALUE, large))
                        .errorClass());
        assertThrows(MpiError.class, () -> Types.vector(Integer.MAX_VALUE, 1, Integer.MIN_VALUE, Type.DOUBLE));
        assertThrows(MpiError.class, () -> Types.resized(Type.INT, Long.MAX_VALUE, 1));
        MpiError error =
                assertThrows(MpiError.class, () -> BufferCheck.readable("buf", new double[1], 0, 1 << 30, large));
        assertEquals(ErrorClass.COUNT, error.errorClass());
    }

    @Test
    void aWireFormHasLimits() {
        assertThrows(MpiError.class, () -> TypeCodec.decode(ByteBuffer.allocate(TypeCodec.MOST_BYTES + 1)));
        byte[] manyLayouts = {0, 0, 0, 0, 0, (byte) 0x80, (byte) 0x80, 0x40};
        String message = assertThrows(MpiError.class, () -> TypeCodec.decode(ByteBuffer.wrap(manyLayouts)))
                .getMessage();
        assertTrue(message.contains("524288 layouts"), message);
    }

    @Test
    void aTypeKnowsWhatItIsMadeOfAndWhichArraysHoldIt() {
        Type ints = struct(8, Type.INT, Types.vector(2, 1, 2, Type.INT));
        assertSame(Type.INT, ints.madeOf());
        assertTrue(ints.fitsArray(Storage.INTS) && ints.fitsArray(Storage.BYTES) && Type.INT2.fitsArray(Storage.INTS));
        Type mixed = struct(4, Type.INT, Type.FLOAT);
        assertNull(mixed.madeOf());
        assertFalse(mixed.fitsArray(Storage.INTS));
        assertSame(Type.DOUBLE, struct(24, Type.DOUBLE, Type.UB).madeOf());
        assertEquals(3, Types.contiguous(2, Type.DOUBLE_COMPLEX).elementsIn(48));
    }
}
