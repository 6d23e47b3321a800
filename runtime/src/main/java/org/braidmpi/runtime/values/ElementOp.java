package org.braidmpi.runtime.values;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.reduce.UserOperation;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.RankSlot;
import org.jspecify.annotations.Nullable;

/** An operation that a reduction applies to each element by itself, and so can apply while the data moves. */
public final class ElementOp {
    private final String name;
    private final @Nullable Operator operator;

    /** By the {@link Storage} kind of the elements; null where it is not defined. */
    private final @Nullable Reduction[] reductions = new Reduction[Storage.DOUBLES + 1];

    private @Nullable Class<?> recordType;
    private @Nullable BinaryOperator<Object> onRecords;

    /** Sets one element of {@code inOut}. */
    private interface Step {
        void apply(ByteBuffer in, ByteBuffer inOut, int at);
    }

    private ElementOp(String name, @Nullable Operator operator) {
        this.name = name;
        this.operator = operator;
    }

    /** {@code name} is the program's for it. */
    public static ElementOp of(String name, Operator operator) {
        return new ElementOp(name, operator);
    }

    public static ElementOp ofDoubles(String name, DoubleBinaryOperator f) {
        return new ElementOp(name, null)
                .on(
                        Storage.DOUBLES,
                        false,
                        (in, out, at) -> out.putDouble(at, f.applyAsDouble(in.getDouble(at), out.getDouble(at))))
                .on(
                        Storage.FLOATS,
                        false,
                        (in, out, at) -> out.putFloat(at, (float) f.applyAsDouble(in.getFloat(at), out.getFloat(at))));
    }

    public static ElementOp ofLongs(String name, LongBinaryOperator f) {
        return new ElementOp(name, null)
                .on(
                        Storage.LONGS,
                        false,
                        (in, out, at) -> out.putLong(at, f.applyAsLong(in.getLong(at), out.getLong(at))))
                .on(
                        Storage.INTS,
                        false,
                        (in, out, at) -> out.putInt(at, (int) f.applyAsLong(in.getInt(at), out.getInt(at))))
                .on(
                        Storage.SHORTS,
                        false,
                        (in, out, at) -> out.putShort(at, (short) f.applyAsLong(in.getShort(at), out.getShort(at))))
                .on(
                        Storage.CHARS,
                        false,
                        (in, out, at) -> out.putChar(at, (char) f.applyAsLong(in.getChar(at), out.getChar(at))))
                .on(Storage.BYTES, false, (in, out, at) -> out.put(at, (byte) f.applyAsLong(in.get(at), out.get(at))));
    }

    /** On shorts that hold float16 values, or else bfloat16 ones. It must commute. */
    public static ElementOp ofHalves(String name, boolean float16, DoubleBinaryOperator f) {
        // A float has more than twice their digits, so rounding a sum or a product twice gives the same as once.
        Step step = float16
                ? (in, out, at) -> out.putShort(at, Halves.toFloat16((float)
                        f.applyAsDouble(Halves.ofFloat16(in.getShort(at)), Halves.ofFloat16(out.getShort(at)))))
                : (in, out, at) -> out.putShort(at, Halves.toBfloat16((float)
                        f.applyAsDouble(Halves.ofBfloat16(in.getShort(at)), Halves.ofBfloat16(out.getShort(at)))));
        return new ElementOp(name, null).on(Storage.SHORTS, true, step);
    }

    public static ElementOp ofRecords(String name, Class<?> type, BinaryOperator<Object> f) {
        ElementOp op = new ElementOp(name, null);
        op.recordType = type;
        op.onRecords = f;
        return op;
    }

    private ElementOp on(int kind, boolean commutes, Step step) {
        reductions[kind] = reduction(Label.typeOf(kind), commutes, step);
        return this;
    }

    private Reduction reduction(Type type, boolean commutes, Step step) {
        int size = (int) type.size();
        UserOperation loop = (in, inOut, count) -> {
            try {
                for (int i = 0; i < count; i++) {
                    step.apply(in, inOut, i * size);
                }
            } catch (RuntimeException e) {
                // The other ranks would go on with a result that lacks this rank's part.
                Rank rank = RankSlot.current().rank();
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                throw rank == null
                        ? e
                        : rank.abort(1, name + " threw " + trace.toString().strip());
            }
        };
        return Reduction.of(loop, commutes, type);
    }

    /** For primitives of this {@link Storage} kind. */
    public Reduction on(int kind) {
        Reduction known = reductions[kind];
        return known != null ? known : find(kind);
    }

    /** As {@link #on(int)}, but null if that would have to look for it. */
    public @Nullable Reduction ifKnownFor(int kind) {
        return reductions[kind];
    }

    private Reduction find(int kind) {
        try {
            if (operator != null) {
                Reduction found = Reduction.of(operator, Label.typeOf(kind));
                reductions[kind] = found;
                return found;
            }
        } catch (MpiError e) {
            // It would speak of the other API's names.
            throw undefinedOn(Label.elementOf(kind).getName());
        }
        throw undefinedOn(Label.elementOf(kind).getName());
    }

    /** For the records of a value, which may be an array or a list of them. */
    RecordCodec codecFor(@Nullable Object value) {
        RecordCodec codec = recordType == null ? null : RecordCodec.of(recordType);
        if (recordType != null && (codec == null || codec.size == 0)) {
            throw new MpiError(
                    ErrorClass.OP, "op is for " + recordType.getName() + ", but that is not a record of primitives");
        } else if (codec == null
                || value == null
                || !Arrays.stream(Packer.recordsIn(value)).allMatch(codec.type::isInstance)) {
            throw undefinedOn(Sequences.describe(value));
        }
        return codec;
    }

    Reduction on(RecordCodec codec) {
        BinaryOperator<Object> f = Objects.requireNonNull(onRecords);
        return reduction(
                Types.contiguous(codec.size, Type.BYTE),
                false,
                (in, out, at) -> codec.write(f.apply(codec.read(in, at), codec.read(out, at)), out, at));
    }

    /** Applies it to two single values, on this rank. */
    public Object combine(Object lower, Object higher) {
        if (onRecords != null) {
            return onRecords.apply(lower, higher);
        }
        Object in = Scalars.cellOf(lower);
        Object inOut = Scalars.cellOf(higher);
        if (in == null || inOut == null || in.getClass() != inOut.getClass()) {
            throw undefinedOn(Sequences.describe(lower) + " and " + Sequences.describe(higher));
        }
        Reduction reduction = on(Storage.kindOf(in));
        long bytes = reduction.itemBytes();
        new Reducer()
                .combine(
                        reduction,
                        new Cursor().bindBytes(in, 0, bytes),
                        new Cursor().bindBytes(inOut, 0, bytes),
                        bytes);
        return Scalars.valueIn(inOut);
    }

    private MpiError undefinedOn(String what) {
        return new MpiError(
                ErrorClass.OP,
                "op is " + name + ", which is not defined for " + what + "; a lambda can combine any values");
    }

    @Override
    public String toString() {
        return name;
    }
}
