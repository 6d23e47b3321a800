package org.braidmpi.runtime.comm;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of a collective other than its buffers. */
final class CollectiveChecks {
    private static final int[] NO_ENTRIES = {};

    private CollectiveChecks() {}

    static Type require(String name, @Nullable Type type) {
        if (type == null) {
            throw new MpiError(ErrorClass.TYPE, name + " is null, freed or not committed, but this rank needs it");
        }
        return type;
    }

    /** Returns false if this rank has no part: it is in the root's group of an intercommunicator, but not the root. */
    static boolean root(Call call, Communicator comm, int root) {
        boolean inter = call.teams().isInter();
        if (inter && root == Communicator.PROC_NULL) {
            call.sitOut();
            return false;
        }
        if (inter && root == CollectiveCalls.ROOT) {
            call.setRoot(comm.ownRank(), true);
        } else if (root < 0 || root >= comm.remote().size()) {
            throw comm.noSuchRank(ErrorClass.ROOT, "root", root);
        } else {
            call.setRoot(root, !inter && root == comm.ownRank());
        }
        return true;
    }

    static void reduction(Call call, Reduction reduction) {
        Operator operator = reduction.operator();
        if (operator == Operator.REPLACE || operator == Operator.NO_OP) {
            throw new MpiError(ErrorClass.OP, "op is " + operator + ", which is for one-sided accumulates only");
        }
        call.setReduction(reduction);
    }

    static void inPlace(Call call) {
        withinOneGroup(call, ErrorClass.ARG, "the in-place form of ");
        call.setInPlace();
    }

    static void withinOneGroup(Call call, ErrorClass errorClass, String what) {
        if (call.teams().isInter()) {
            throw new MpiError(errorClass, what + call.kind().methodName() + " is not defined on an intercommunicator");
        }
    }

    /** No message carries the block that a rank sends itself, so no receive finds it too long. */
    static void ownBlock(Call call, int sendBlock, int receiveBlock) {
        long sent = call.send().bytes(sendBlock);
        long room = call.receive().bytes(receiveBlock);
        if (sent > room && !call.teams().isInter()) {
            call.setLateError(new MpiError(
                    ErrorClass.TRUNCATE,
                    "sendcount and sendtype make a block of " + sent + " bytes, but recvcount and recvtype allow only "
                            + room));
        }
    }

    static int[] counts(String name, int @Nullable [] given, int needed) {
        int[] counts = entries(name, given, needed);
        for (int i = 0; i < needed; i++) {
            if (counts[i] < 0) {
                throw new MpiError(
                        ErrorClass.COUNT, name + "[" + i + "] is " + counts[i] + ", but must not be negative");
            }
        }
        return counts;
    }

    static int[] entries(String name, int @Nullable [] given, int needed) {
        int[] entries = given == null ? NO_ENTRIES : given;
        if (entries.length < needed) {
            throw tooFew(name, given == null ? -1 : given.length, needed);
        }
        return entries;
    }

    static MpiError tooFew(String name, int length, int needed) {
        String has = length < 0 ? " is null" : " has " + length + " entries";
        return new MpiError(ErrorClass.ARG, name + has + ", but needs one for each of " + needed + " ranks");
    }
}
