package org.braidmpi.runtime;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.BufferCheck;
import org.braidmpi.core.reduce.Operator;
import org.braidmpi.core.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of a collective as it fills them into a {@link Call}. */
final class CollectiveArguments {
    /** One of the two buffers, by the names of its arguments. */
    enum Side {
        SEND("sendbuf", "sendcounts", "sdispls", "sendtype"),
        RECEIVE("recvbuf", "recvcounts", "rdispls", "recvtype");

        private final String buffer;
        private final String counts;
        private final String displacements;
        private final String type;

        Side(String buffer, String counts, String displacements, String type) {
            this.buffer = buffer;
            this.counts = counts;
            this.displacements = displacements;
            this.type = type;
        }

        /** {@code blocks} blocks of {@code count} items each. */
        void regular(Call call, @Nullable Object data, long offset, long count, @Nullable Type given, int blocks) {
            Type known = require(type, given);
            check(data, offset, count < 0 ? count : count * blocks, known);
            Reduction reduction = call.reductionIfAny();
            if (reduction != null && count > 0) {
                reduction.checkOrder(buffer, data);
            }
            of(call).setRegular(data, offset, count, known, blocks);
        }

        /** A v form, whose displacements count extents. */
        void irregular(
                Call call,
                @Nullable Object data,
                long offset,
                int @Nullable [] sizes,
                int @Nullable [] starts,
                @Nullable Type given,
                int blocks) {
            Type known = require(type, given);
            int[] items = counts(counts, sizes, blocks);
            int[] at = entries(call.kind().hasRoot() || isAllGather(call) ? "displs" : displacements, starts, blocks);
            of(call).setIrregular(data, blocks);
            for (int i = 0; i < blocks; i++) {
                block(call, i, data, offset + at[i] * known.extent(), items[i], known);
            }
        }

        /** A w form, whose displacements count bytes. */
        void typed(
                Call call,
                @Nullable Object data,
                long offset,
                int @Nullable [] sizes,
                int @Nullable [] starts,
                @Nullable Type @Nullable [] types,
                int blocks) {
            int[] items = counts(counts, sizes, blocks);
            int[] at = entries(displacements, starts, blocks);
            if (blocks > 0 && (types == null || types.length < blocks)) {
                throw tooFew(type + "s", types == null ? -1 : types.length, blocks);
            }
            of(call).setIrregular(data, blocks);
            for (int i = 0; types != null && i < blocks; i++) {
                Type given = items[i] == 0 ? Type.BYTE : types[i];
                block(
                        call,
                        i,
                        data,
                        offset + at[i],
                        items[i],
                        given != null ? given : require(type + "s[" + i + "]", null));
            }
        }

        private void block(Call call, int index, @Nullable Object data, long offset, int count, Type known) {
            check(data, offset, count, known);
            of(call).setBlock(index, offset, count, known);
        }

        private void check(@Nullable Object data, long offset, long count, Type known) {
            if (this == SEND) {
                BufferCheck.readable(buffer, data, offset, count, known);
            } else {
                BufferCheck.writable(buffer, data, offset, count, known);
            }
        }

        private Blocks of(Call call) {
            return this == SEND ? call.send() : call.receive();
        }
    }

    private static final int[] NO_ENTRIES = {};

    private CollectiveArguments() {}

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

    private static int[] entries(String name, int @Nullable [] given, int needed) {
        int[] entries = given == null ? NO_ENTRIES : given;
        if (entries.length < needed) {
            throw tooFew(name, given == null ? -1 : given.length, needed);
        }
        return entries;
    }

    private static MpiError tooFew(String name, int length, int needed) {
        String has = length < 0 ? " is null" : " has " + length + " entries";
        return new MpiError(ErrorClass.ARG, name + has + ", but needs one for each of " + needed + " ranks");
    }

    private static boolean isAllGather(Call call) {
        return call.kind() == CollectiveKind.ALL_GATHERV || call.kind() == CollectiveKind.NEIGHBOR_ALL_GATHERV;
    }
}
