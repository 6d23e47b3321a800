package mpi;

import static mpi.Calls.API;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Primitive;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.BaseArrays;
import org.braidmpi.runtime.comm.CallSite;
import org.braidmpi.runtime.objects.ObjectCollectives;
import org.jspecify.annotations.Nullable;

/** An operation for reductions: a predefined one such as {@link MPI#SUM}, or a user's. */
public class Op {
    /** A predefined operation's number, from 1 for MAX to 12 for MINLOC, or what a user's was made with. */
    public int opCode;

    private final @Nullable Operator operator;
    private final @Nullable User_function function;
    private final boolean commute;

    Op(Operator operator, int opCode) {
        this.operator = operator;
        this.opCode = opCode;
        function = null;
        commute = true;
    }

    /** A user's operation. Unless it is said to {@code commute}, it is applied in rank order. */
    public Op(User_function function, boolean commute) throws MPIException {
        this(function, commute, 0);
    }

    /** As {@link #Op(User_function, boolean)}, with a number of the user's own. */
    public Op(User_function function, boolean commute, int opCode) throws MPIException {
        this.function = API.local("new Op", () -> Arguments.given("function", function));
        this.commute = commute;
        this.opCode = opCode;
        operator = null;
    }

    /** Does nothing: an operation holds only memory that the collector frees. */
    public void free() throws MPIException {}

    static Op given(@Nullable Op op) {
        return Arguments.given(ErrorClass.OP, "op", op);
    }

    /**
     * What a collective does with primitives. A user's function gets {@code itemsPerCall} items or a multiple, since
     * programs count on seeing their whole array at once.
     */
    final Reduction reduction(Datatype type, int itemsPerCall) {
        if (operator == null) {
            int items = Math.max(1, itemsPerCall);
            Type whole = items == 1 ? type.layout : Types.contiguous(items, type.layout);
            return Reduction.of((in, inOut, count) -> combine(in, inOut, count * items, type), commute, whole);
        }
        Type pair = type.base.pair;
        boolean onPairs = operator == Operator.MAXLOC || operator == Operator.MINLOC;
        return Reduction.of(operator, onPairs && pair != null && type.Size() % 2 == 0 ? pair : type.base.element);
    }

    final boolean isUsers() {
        return operator == null;
    }

    private void combine(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
        Primitive element = type.base.element.first();
        Object result = BaseArrays.read(inOut, element);
        call(BaseArrays.read(in, element), result, count, type);
        BaseArrays.write(result, inOut, element);
    }

    /** What a collective does with objects. The function gets arrays of the class of {@code buffer}. */
    final ObjectCollectives.Combiner combiner(@Nullable Object buffer, int count, Datatype type) {
        if (operator != null) {
            throw new MpiError(
                    ErrorClass.OP, "op is " + operator + ", but objects need an operation of the user's own");
        }
        if (count == 0 || type.Size() == 0) {
            return (lower, higher) -> higher;
        }
        Class<?> component =
                Arguments.given(ErrorClass.BUFFER, "sendbuf", buffer).getClass().getComponentType();
        int origin = origin(count, type);
        int length = (int) (origin + type.layout.highestByte(count));
        return (lower, higher) -> {
            Object in = Array.newInstance(component, length);
            Object inOut = Array.newInstance(component, length);
            Slots result = new Slots("sendbuf", inOut, origin, count, type);
            new Slots("sendbuf", in, origin, count, type).write(lower);
            result.write(higher);
            call(in, inOut, count, type);
            return result.read();
        };
    }

    /** Items that reach below their origin are moved up, so that their lowest element is the array's first. */
    private static int origin(int count, Datatype type) {
        return (int) (Math.max(0, -type.layout.lowestByte(count)) >> type.shift);
    }

    private void call(Object in, Object inOut, int count, Datatype type) {
        int origin = origin(count, type);
        try {
            Objects.requireNonNull(function).Call(in, origin, inOut, origin, count, type);
        } catch (MpiError e) {
            throw e;
        } catch (Throwable e) {
            throw new MpiError(ErrorClass.OP, "the function of op threw " + e + CallSite.of(e), e);
        }
    }
}
