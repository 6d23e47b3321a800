package mpi;

import static mpi.Calls.API;

import java.nio.ByteBuffer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.reduce.UserOperation;
import org.braidmpi.datatype.type.Primitive;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.CallSite;
import org.braidmpi.runtime.comm.ErrorScope;
import org.jspecify.annotations.Nullable;

/** An operation for reductions: a predefined one such as {@link MPI#SUM}, or a user's, which must be associative. */
public final class Op implements Freeable {
    private final @Nullable Operator operator;
    private final boolean commute;
    private @Nullable UserFunction function;

    /** The last datatype's reduction, so that a repeated call allocates nothing. Threads may race for it. */
    private @Nullable Binding latest;

    Op(Operator operator) {
        this.operator = operator;
        this.commute = operator != Operator.REPLACE && operator != Operator.NO_OP;
    }

    /** A user's operation. Unless it is said to {@code commute}, it is applied in rank order. */
    public Op(UserFunction function, boolean commute) {
        this.operator = null;
        this.function = function;
        this.commute = commute;
    }

    /** An operation on ints from a lambda, whose left argument stems from the lower ranks. */
    public static Op ofInts(IntBinaryOperator function, boolean commute) {
        return new Op(
                new ElementFunction(
                        Type.INT,
                        (in, inOut, at) -> inOut.putInt(at, function.applyAsInt(in.getInt(at), inOut.getInt(at)))),
                commute);
    }

    /** As {@link #ofInts}, on longs. */
    public static Op ofLongs(LongBinaryOperator function, boolean commute) {
        return new Op(
                new ElementFunction(
                        Type.LONG,
                        (in, inOut, at) -> inOut.putLong(at, function.applyAsLong(in.getLong(at), inOut.getLong(at)))),
                commute);
    }

    /** As {@link #ofInts}, on floats. The lambda's result is rounded to a float. */
    public static Op ofFloats(DoubleBinaryOperator function, boolean commute) {
        return new Op(
                new ElementFunction(
                        Type.FLOAT,
                        (in, inOut, at) -> inOut.putFloat(
                                at, (float) function.applyAsDouble(in.getFloat(at), inOut.getFloat(at)))),
                commute);
    }

    /** As {@link #ofInts}, on doubles. */
    public static Op ofDoubles(DoubleBinaryOperator function, boolean commute) {
        return new Op(
                new ElementFunction(
                        Type.DOUBLE,
                        (in, inOut, at) ->
                                inOut.putDouble(at, function.applyAsDouble(in.getDouble(at), inOut.getDouble(at)))),
                commute);
    }

    /** What a collective does for these two arguments. */
    static Reduction reduction(ErrorScope scope, String call, @Nullable Op op, Datatype datatype) throws MPIException {
        try {
            return reduction(op, datatype);
        } catch (MpiError e) {
            throw API.raise(scope, call, e);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    static Reduction reduction(@Nullable Op op, Datatype datatype) {
        Type type = Datatype.committed("type", datatype);
        if (op != null && op.operator != null) {
            if (!op.commute) {
                throw new MpiError(ErrorClass.OP, "op is " + op.operator + ", which is only for windows");
            }
            return Reduction.of(op.operator, type);
        }
        UserFunction function = op == null ? null : op.function;
        if (op == null || function == null) {
            throw isNullError(op);
        }
        Binding binding = op.latest;
        if (binding == null || binding.datatype != datatype) {
            if (function instanceof ElementFunction lambda) {
                lambda.check(type);
            }
            binding = new Binding(function, op.commute, datatype, type);
            op.latest = binding;
        }
        return binding.reduction;
    }

    /** The operator behind an argument that must be predefined, as that of an accumulate. */
    static Operator operator(ErrorScope scope, String call, @Nullable Op op) throws MPIException {
        if (op == null || op.operator == null) {
            String users = "op is a user's operation, but this call takes only predefined ones";
            throw API.raise(
                    scope, call, op == null || op.isNull() ? isNullError(op) : new MpiError(ErrorClass.OP, users));
        }
        return op.operator;
    }

    private static MpiError isNullError(@Nullable Op op) {
        return new MpiError(ErrorClass.OP, op == null ? "op is null" : "op has been freed");
    }

    /** Whether the order of the operands does not matter. */
    public boolean isCommutative() {
        return commute;
    }

    /** Makes a user's operation null. Reductions in flight go on. */
    @Override
    public void free() throws MPIException {
        API.run(API.world("free"), "free", () -> {
            if (function == null) {
                throw operator == null
                        ? isNullError(this)
                        : new MpiError(ErrorClass.OP, "op is " + operator + ", which is predefined");
            }
            close();
        });
    }

    @Override
    public void close() {
        function = null;
        latest = null;
    }

    /** Whether this has been freed. */
    public boolean isNull() {
        return operator == null && function == null;
    }

    private static final class Binding implements UserOperation {
        final Datatype datatype;
        final Reduction reduction;
        private final UserFunction function;
        private final boolean booleans;

        Binding(UserFunction function, boolean commute, Datatype datatype, Type type) {
            this.function = function;
            this.datatype = datatype;
            booleans = type.base() == Primitive.BOOLEAN;
            reduction = Reduction.of(this, commute, type);
        }

        @Override
        public void combine(ByteBuffer in, ByteBuffer inOut, int count) {
            try {
                if (booleans) {
                    function.callWithArrays(in, inOut, count, datatype);
                } else {
                    function.call(in, inOut, count, datatype);
                }
            } catch (MpiError e) {
                throw e;
            } catch (Throwable e) {
                throw new MpiError(ErrorClass.OP, "the function of op threw " + e + CallSite.of(e), e);
            }
        }
    }
}
