package org.braidmpi.datatype.reduce;

import org.braidmpi.datatype.type.Primitive;
import org.braidmpi.datatype.type.Type;

/** MPI's predefined operations. */
public enum Operator {
    MAX,
    MIN,
    SUM,
    PROD,
    LAND,
    BAND,
    LOR,
    BOR,
    LXOR,
    BXOR,
    MINLOC,
    MAXLOC,
    /** Takes the incoming value. For one-sided accumulates. */
    REPLACE,
    /** Keeps the value that is there. For one-sided accumulates. */
    NO_OP;

    /** Whether MPI defines this operation on a predefined type. */
    boolean accepts(Type type) {
        boolean scalar = type.form() == Type.Form.SCALAR;
        boolean number = scalar && type.first() != Primitive.BOOLEAN;
        boolean floating = type.first() == Primitive.FLOAT || type.first() == Primitive.DOUBLE;
        return switch (this) {
            case MAX, MIN -> number;
            case SUM, PROD -> number || type.form() == Type.Form.COMPLEX;
            // Booleans travel as the bytes 0 and 1, on which the bitwise operations are the logical ones.
            case LAND, LOR, LXOR, BAND, BOR, BXOR -> scalar && !floating;
            case MINLOC, MAXLOC -> type.form() == Type.Form.PAIR;
            case REPLACE, NO_OP -> true;
        };
    }

    String domain() {
        return switch (this) {
            case MAX, MIN -> "integers and real numbers";
            case SUM, PROD -> "integers, real and complex numbers";
            case LAND, LOR, LXOR, BAND, BOR, BXOR -> "integers and booleans";
            case MINLOC, MAXLOC -> "pairs of a value and an index, such as DOUBLE_INT";
            case REPLACE, NO_OP -> "predefined types";
        };
    }
}
