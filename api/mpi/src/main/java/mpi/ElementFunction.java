package mpi;

import java.nio.ByteBuffer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;

/** A reduction that applies a lambda to each pair of elements of one primitive type. */
final class ElementFunction extends UserFunction {
    private final Type element;
    private final Step step;

    /** Combines the elements at one byte position. */
    interface Step {
        void apply(ByteBuffer in, ByteBuffer inOut, int at);
    }

    ElementFunction(Type element, Step step) {
        this.element = element;
        this.step = step;
    }

    @SuppressWarnings("ReferenceEquality")
    void check(Type type) {
        if (type.madeOf() != element || !type.isContiguous()) {
            throw new MpiError(
                    ErrorClass.OP,
                    "op is a lambda on " + element + ", but the type is " + type
                            + ", which is not that or a contiguous run of it");
        }
    }

    @Override
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) {
        int width = (int) element.size();
        for (int at = 0; at < inOut.limit(); at += width) {
            step.apply(in, inOut, at);
        }
    }
}
