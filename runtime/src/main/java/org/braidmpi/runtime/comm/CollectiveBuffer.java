package org.braidmpi.runtime.comm;

import java.util.Objects;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** The arguments that describe one of a collective's two buffers. They are checked as they go into a {@link Call}. */
final class CollectiveBuffer {
    private final boolean sends;
    private final String typeName;
    private @Nullable Object data;
    private long offset;
    private long count;
    private boolean regular;
    private int @Nullable [] counts;
    private int @Nullable [] displacements;
    private long @Nullable [] consecutive;
    private @Nullable Type type;
    private @Nullable Type @Nullable [] types;

    CollectiveBuffer(boolean sends) {
        this.sends = sends;
        typeName = sends ? "sendtype" : "recvtype";
    }

    /** Blocks of one size that follow each other. */
    void set(@Nullable Object newData, long newOffset, long newCount, @Nullable Type newType) {
        data = newData;
        offset = newOffset;
        count = newCount;
        type = newType;
        regular = true;
        consecutive = null;
    }

    /** A v form whose blocks follow each other. Each has its entry times the count that was {@linkplain #set set}. */
    void setConsecutive(long[] multiples) {
        consecutive = multiples;
        regular = false;
    }

    /**
     * A v form, whose displacements count extents of the type; or with {@code newTypes} a w form, where they are bytes.
     */
    void setBlocks(int @Nullable [] newCounts, int @Nullable [] starts, @Nullable Type @Nullable [] newTypes) {
        counts = newCounts;
        displacements = starts;
        types = newTypes;
        regular = false;
    }

    boolean isInPlace() {
        return data == CollectiveCalls.IN_PLACE;
    }

    /** Away from the root, the in-place form of a gather or a scatter has its one buffer on the other side. */
    void takeOver(CollectiveBuffer other) {
        set(other.data, other.offset, other.count, other.type);
    }

    void release() {
        data = null;
    }

    /** Gives the call so many blocks of this buffer. */
    void fill(Call call, int blocks) {
        if (regular) {
            fillRegular(call, sends, data, offset, count, CollectiveChecks.require(typeName, type), blocks);
            return;
        }
        if (consecutive != null) {
            fillConsecutive(sends ? call.send() : call.receive(), consecutive, blocks);
            return;
        }
        boolean typed = call.kind() == CollectiveKind.ALL_TO_ALLW || call.kind() == CollectiveKind.NEIGHBOR_ALL_TO_ALLW;
        Type common = typed ? Type.BYTE : CollectiveChecks.require(typeName, type);
        int[] items = CollectiveChecks.counts(sends ? "sendcounts" : "recvcounts", counts, blocks);
        int[] at = CollectiveChecks.entries(displacementsName(call.kind()), displacements, blocks);
        if (typed && blocks > 0 && (types == null || types.length < blocks)) {
            throw CollectiveChecks.tooFew(typeName + "s", types == null ? -1 : types.length, blocks);
        }
        Blocks target = sends ? call.send() : call.receive();
        target.setIrregular(data, blocks);
        for (int i = 0; i < blocks; i++) {
            Type given = typed && items[i] > 0 ? Objects.requireNonNull(types)[i] : common;
            Type known = given != null ? given : CollectiveChecks.require(typeName + "s[" + i + "]", null);
            long start = offset + at[i] * common.extent();
            check(sends, data, start, items[i], known);
            target.setBlock(i, start, items[i], known);
        }
    }

    private void fillConsecutive(Blocks target, long[] multiples, int blocks) {
        Type known = CollectiveChecks.require(typeName, type);
        target.setIrregular(data, blocks);
        long start = offset;
        for (int i = 0; i < blocks; i++) {
            check(sends, data, start, multiples[i] * count, known);
            target.setBlock(i, start, multiples[i] * count, known);
            start += multiples[i] * count * known.size();
        }
    }

    static void fillRegular(
            Call call, boolean sends, @Nullable Object data, long offset, long count, Type type, int blocks) {
        check(sends, data, offset, count < 0 ? count : count * blocks, type);
        (sends ? call.send() : call.receive()).setRegular(data, offset, count, type, blocks);
    }

    private static void check(boolean sends, @Nullable Object data, long offset, long count, Type type) {
        if (sends) {
            BufferCheck.readable("sendbuf", data, offset, count, type);
        } else {
            BufferCheck.writable("recvbuf", data, offset, count, type);
        }
    }

    private String displacementsName(CollectiveKind kind) {
        boolean onlyOne =
                kind.hasRoot() || kind == CollectiveKind.ALL_GATHERV || kind == CollectiveKind.NEIGHBOR_ALL_GATHERV;
        return onlyOne ? "displs" : sends ? "sdispls" : "rdispls";
    }
}
