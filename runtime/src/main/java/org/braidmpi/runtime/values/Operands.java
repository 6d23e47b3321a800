package org.braidmpi.runtime.values;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.GrowingBuffer;
import org.braidmpi.datatype.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/** The two buffers of a reduction that returns its result, and the way from the second to that result. */
public record Operands(
        @Nullable Object sent,
        long sentOffset,
        @Nullable Object received,
        long count,
        long itemSize,
        Reduction reduction,
        Supplier<Object> result) {

    /** @param share how many items of the result this rank gets, or -1 for all */
    public static Operands of(@Nullable Object value, ElementOp op, long share) {
        Memory in = new Memory();
        Object cell = Scalars.cellOf(value);
        if (cell != null) {
            return new Operands(cell, 0, cell, 1, 1, op.on(Storage.kindOf(cell)), () -> Scalars.valueIn(cell));
        } else if (in.bind("value", value)) {
            Object result = Numbers.like(in, share < 0 ? in.items() : share);
            Memory out = new Memory();
            out.bind("the result", result);
            return new Operands(
                    in.buffer(), in.offset(), out.buffer(), in.count(), in.itemSize(), op.on(in.kind()), () -> result);
        }
        return ofRecords(Sequences.plain("value", value), op, share);
    }

    private static Operands ofRecords(@Nullable Object value, ElementOp op, long share) {
        RecordCodec codec = op.codecFor(value);
        Object[] records = Packer.recordsIn(Objects.requireNonNull(value));
        int count = share < 0 ? records.length : (int) share;
        if ((long) records.length * codec.size > GrowingBuffer.LONGEST) {
            throw new MpiError(
                    ErrorClass.COUNT,
                    "value has " + records.length + " records, but a reduction takes at most 2 GiB of them");
        }
        byte[] in = new byte[records.length * codec.size];
        byte[] out = share < 0 ? in : new byte[count * codec.size];
        try {
            codec.writeAll(records, ByteBuffer.wrap(in).order(ByteOrder.nativeOrder()), 0);
        } catch (NullPointerException e) {
            throw new MpiError(ErrorClass.ARG, "value holds a record with a null component", e);
        }
        return new Operands(in, 0, out, records.length, 1, op.on(codec), () -> {
            Object[] result = codec.readAll(ByteBuffer.wrap(out).order(ByteOrder.nativeOrder()), 0, count);
            return value instanceof Record ? result[0] : Sequences.like(value, Arrays.asList(result));
        });
    }

    /** The items of the value: its records, or its length in the first dimension. */
    public static long itemsIn(@Nullable Object value) {
        Memory memory = new Memory();
        return memory.bindOrSequence("values", value) ? memory.items() : Sequences.lengthOf("values", value);
    }
}
