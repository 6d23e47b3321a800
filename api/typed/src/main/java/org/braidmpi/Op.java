package org.braidmpi;

import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.runtime.values.ElementOp;

/**
 * How a reduction combines two values. It must be associative, and need not commute.
 *
 * <p>The constants and the static methods here work on each element of an array by itself, and on single values. They
 * are applied while the data moves. A lambda combines two whole values of any class, after all have been gathered.
 *
 * @param <T> the values' class
 */
@FunctionalInterface
public interface Op<T> {
    /** Adds numbers. */
    Op<Object> SUM = Elementwise.of("SUM", Operator.SUM);

    /** Multiplies numbers. */
    Op<Object> PRODUCT = Elementwise.of("PRODUCT", Operator.PROD);

    /** The least number. */
    Op<Object> MIN = Elementwise.of("MIN", Operator.MIN);

    /** The greatest number. */
    Op<Object> MAX = Elementwise.of("MAX", Operator.MAX);

    /** Of booleans, or of each bit of integers. */
    Op<Object> AND = Elementwise.of("AND", Operator.BAND);

    /** Of booleans, or of each bit of integers. */
    Op<Object> OR = Elementwise.of("OR", Operator.BOR);

    /** Of booleans, or of each bit of integers. */
    Op<Object> XOR = Elementwise.of("XOR", Operator.BXOR);

    /** Combines a value from lower ranks with one from higher ranks. */
    T combine(T lower, T higher);

    /** For each double or float. If the function throws, the job ends. */
    static Op<Object> eachDouble(DoubleBinaryOperator function) {
        return new Elementwise(ElementOp.ofDoubles("Op.eachDouble", function), null);
    }

    /** For each integer, of any width. If the function throws, the job ends. */
    static Op<Object> eachLong(LongBinaryOperator function) {
        return new Elementwise(ElementOp.ofLongs("Op.eachLong", function), null);
    }

    /**
     * For each record of primitives in an array or a list, or for a single one. If the function throws, the job ends.
     */
    static <R extends Record> Op<Object> each(Class<R> type, Op<R> function) {
        return new Elementwise(
                ElementOp.ofRecords(
                        "Op.each", type, (lower, higher) -> function.combine(type.cast(lower), type.cast(higher))),
                null);
    }

    /**
     * {@link #SUM}, {@link #PRODUCT}, {@link #MIN} or {@link #MAX} on shorts that hold the bits of IEEE half floats.
     */
    static Op<Object> float16(Op<Object> op) {
        return Elementwise.onHalves(op, true);
    }

    /** As {@link #float16}, for the format that is the upper half of a float. */
    static Op<Object> bfloat16(Op<Object> op) {
        return Elementwise.onHalves(op, false);
    }
}
