package org.braidmpi.datatype.type;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.fuzz.Fuzzer;

/**
 * The description of a datatype that a peer sends. A window's range check trusts the true bounds, so moving data with
 * a type that passes must touch both of them and nothing beyond.
 */
public final class DatatypeFuzzer implements Fuzzer {
    private static final int MOST_MOVED = 1 << 14;
    private static final int GUARD = 16;

    private final Region ones = Region.allocate(MOST_MOVED);

    public DatatypeFuzzer() {
        IntStream.range(0, MOST_MOVED).forEach(i -> ones.bytes().put(i, (byte) 1));
    }

    @Override
    public void feed(byte[] input) {
        Type type;
        try {
            type = TypeCodec.decode(ByteBuffer.wrap(input));
        } catch (MpiError refusal) {
            assertEquals(ErrorClass.TYPE, refusal.errorClass());
            return;
        }
        Type again = TypeCodec.decode(ByteBuffer.wrap(TypeCodec.encode(type)));
        assertEquals(measures(type), measures(again));
        for (int count = 1; count <= Math.min(2, type.maxCount()) && type.size() > 0; count++) {
            long span = type.highestByte(count) - type.lowestByte(count);
            if (span <= MOST_MOVED && count * type.size() <= MOST_MOVED) {
                assertArrayEquals(touched(type, count, (int) span), touched(again, count, (int) span));
            }
        }
    }

    private static List<Long> measures(Type type) {
        return List.of(type.size(), type.lb(), type.extent(), type.trueLb(), type.trueExtent());
    }

    private byte[] touched(Type type, int count, int span) {
        byte[] memory = new byte[span + 2 * GUARD];
        new Cursor().bind(memory, GUARD - type.lowestByte(count), count, type).write(ones, 0, (int)
                (count * type.size()));
        java.util.IntSummaryStatistics written =
                IntStream.range(0, memory.length).filter(i -> memory[i] != 0).summaryStatistics();
        assertEquals(GUARD, written.getMin());
        assertEquals(GUARD + span - 1, written.getMax());
        return memory;
    }

    @Override
    public List<byte[]> samples() {
        Type vector = Types.vector(3, 2, -5, Type.INT);
        return List.of(
                TypeCodec.encode(Type.DOUBLE_INT),
                TypeCodec.encode(vector),
                TypeCodec.encode(Types.vector(2, 1, 3, vector)),
                // Two layouts: a repetition, and a list of a run, the repetition and a run.
                new byte[] {0, 0, 0, 100, 0, 4, 6, 8, 2, 5, 0, 4, 20, 1, 40, 6, 3});
    }
}
