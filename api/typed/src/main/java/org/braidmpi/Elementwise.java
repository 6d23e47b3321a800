package org.braidmpi;

import java.util.function.DoubleBinaryOperator;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.runtime.values.ElementOp;
import org.jspecify.annotations.Nullable;

/** An {@link Op} that works on each element by itself. The predefined ones have an operator. */
record Elementwise(ElementOp each, @Nullable Operator operator) implements Op<Object> {
    static Elementwise of(String name, Operator operator) {
        return new Elementwise(ElementOp.of("Op." + name, operator), operator);
    }

    static Elementwise onHalves(Op<Object> op, boolean float16) {
        String name = (float16 ? "Op.float16(" : "Op.bfloat16(") + op + ")";
        Operator operator = op instanceof Elementwise known && known.operator != null ? known.operator : Operator.NO_OP;
        DoubleBinaryOperator function = switch (operator) {
            case SUM -> Double::sum;
            case PROD -> (lower, higher) -> lower * higher;
            case MIN -> Math::min;
            case MAX -> Math::max;
            default ->
                throw new BraidException(
                        BraidException.Kind.INVALID_CALL, name + ": op must be SUM, PRODUCT, MIN or MAX", null);
        };
        return new Elementwise(ElementOp.ofHalves(name, float16, function), null);
    }

    @Override
    public Object combine(Object lower, Object higher) {
        try {
            return each.combine(lower, higher);
        } catch (MpiError e) {
            throw Calls.API.exception(e, e.getMessage());
        }
    }

    @Override
    public String toString() {
        return each.toString();
    }
}
