package org.braidmpi.collectives;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeStamp;
import org.jspecify.annotations.Nullable;

/**
 * Under {@code --check}, what each message of a collective says about its call: the operation (8 bits), the primitive
 * type (8 bits), and one more than the size on which ranks must agree.
 */
final class CallStamp {
    private static final int TYPE_SHIFT = 8;
    private static final int SIZE_SHIFT = 16;
    private static final int USERS_OPERATION = 0xff;

    private CallStamp() {}

    static long ofSender(Call call) {
        Type sent = call.inPlace() ? null : call.send().commonType();
        return of(call, sent != null ? sent : call.receive().commonType());
    }

    /** Null if the sender's call agrees with this one. */
    static @Nullable MpiError compare(Call call, int sender, long theirs) {
        Type received = call.receive().commonType();
        long own = of(call, received != null ? received : call.send().commonType());
        String ranks = "check: rank " + sender + " called " + call.kind().methodName() + " with ";
        if (theirs == 0) {
            return null;
        } else if ((byte) own != (byte) theirs) {
            return new MpiError(ErrorClass.OP, ranks + operation(theirs) + ", but this rank with " + operation(own));
        } else if (TypeStamp.conflict(type(own), type(theirs))) {
            return new MpiError(
                    ErrorClass.TYPE,
                    ranks + TypeStamp.describe(type(theirs)) + ", but this rank with " + TypeStamp.describe(type(own)));
        } else if (!call.teams().isInter() && own >>> SIZE_SHIFT != theirs >>> SIZE_SHIFT) {
            return new MpiError(
                    ErrorClass.COUNT,
                    ranks + "a count of " + ((theirs >>> SIZE_SHIFT) - 1) + " bytes, but this rank with "
                            + ((own >>> SIZE_SHIFT) - 1));
        }
        return null;
    }

    private static long of(Call call, @Nullable Type type) {
        Reduction reduction = call.reductionIfAny();
        Operator operator = reduction == null ? null : reduction.operator();
        int operation = reduction == null ? 0 : operator == null ? USERS_OPERATION : operator.ordinal() + 1;
        return operation | (TypeStamp.of(type, 1) & 0xff) << TYPE_SHIFT | (call.agreedBytes() + 1) << SIZE_SHIFT;
    }

    private static long type(long stamp) {
        return stamp >>> TYPE_SHIFT & 0xff;
    }

    private static String operation(long stamp) {
        int code = (int) stamp & 0xff;
        return code >= 1 && code <= Operator.values().length
                ? Operator.values()[code - 1].name()
                : "a user's operation";
    }
}
