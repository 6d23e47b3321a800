package org.braidmpi.datatype.reduce;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * Applies reductions to any storage, a piece at a time so that the work stays in the first-level cache. The loops need
 * two arrays with one index; whatever lies otherwise is first copied to arrays of the reducer's own, which costs less
 * than a loop that is not vectorised. Sizes are whole items, and cursors are left anywhere. For one thread at a time.
 */
public final class Reducer {
    static final int PIECE_BYTES = 8 << 10;

    private final Region scratch = Region.allocate(PIECE_BYTES);
    private final OperandStack[] stages = new OperandStack[Storage.BYTE_BUFFER];
    private final Operand[] pair = new Operand[2];
    private final Operand incoming = new Operand();
    private final Operand target = new Operand();
    private @Nullable UserOperands userStage;

    /** Sets {@code inOut} to {@code in op inOut}, from the cursors' positions, and moves both on. */
    public void combine(Reduction reduction, Cursor in, Cursor inOut, long bytes) {
        long inEnd = in.position() + bytes;
        long end = inOut.position() + bytes;
        combine(reduction, incoming.of(in), target.of(inOut), target, bytes);
        in.seek(inEnd);
        inOut.seek(end);
    }

    /** Sets {@code inOut} to {@code in op inOut}, from the cursor's position, and moves it on. */
    public void combine(Reduction reduction, Region in, int offset, Cursor inOut, int bytes) {
        long end = inOut.position() + bytes;
        combine(reduction, incoming.of(in, offset), target.of(inOut), target, bytes);
        inOut.seek(end);
    }

    /** Sets {@code out} to {@code left op right}. It may be the same bytes as either. */
    public void combine(Reduction reduction, Operand left, Operand right, Operand out, long bytes) {
        pair[0] = left;
        pair[1] = right;
        fold(reduction, pair, 2, 0, out, bytes);
    }

    /**
     * Sets {@code out} to the reduction of the operands, in their order. It may be the same bytes as any of them.
     *
     * <p>The first {@code paired} pairs are combined first. Then neighbours are, and their neighbours, as in a binomial
     * tree: {@code ((0 1) (2 3)) ((4 5) 6)}. That is how algorithms with messages round, so the bits are theirs.
     */
    public void fold(Reduction reduction, Operand[] in, int count, int paired, Operand out, long bytes) {
        int kind = reduction.laneKind();
        if (bytes == 0) {
            return;
        }
        if (count == 1 || reduction.operator() == Operator.REPLACE) {
            copy(in[0], out, bytes);
        } else if (reduction.operator() == Operator.NO_OP) {
            copy(in[count - 1], out, bytes);
        } else if (reduction.user() != null) {
            userStage = userStage == null ? new UserOperands(scratch) : userStage;
            foldOn(userStage, reduction, in, count, paired, out, bytes);
        } else if (count > 2
                || kind == Storage.NONE
                || !(combineInArrays(reduction, in[0], in[1], out, bytes)
                        || combineInArrays(reduction, in[1], in[0], out, bytes))) {
            foldOn(stage(kind), reduction, in, count, paired, out, bytes);
        }
    }

    /** Copies from the lowest byte up, so the target may overlap the source if it lies below it. */
    public void copy(Operand from, Operand to, long bytes) {
        if (from != to) {
            from.copyTo(to, 0, bytes, scratch);
        }
    }

    /**
     * The shortest way, when {@code out} and {@code mate} have one index in two arrays: the other operand is copied
     * straight into {@code out}, unless it is there already.
     */
    private boolean combineInArrays(Reduction reduction, Operand mate, Operand other, Operand out, long bytes) {
        int kind = reduction.laneKind();
        int first = out.indexIn(kind);
        if (first < 0 || mate.indexIn(kind) != first || mate.array() == out.array()) {
            return false;
        }
        boolean inPlace = other.indexIn(kind) == first && other.array() == out.array();
        int shift = Storage.shift(kind);
        for (long at = 0; at < bytes; at += PIECE_BYTES) {
            int piece = (int) Math.min(PIECE_BYTES, bytes - at);
            if (!inPlace) {
                other.copyTo(out, at, piece, scratch);
            }
            int from = first + (int) (at >> shift);
            reduction.applyToLanes(mate.array(), out.array(), from, from + (piece >> shift));
        }
        return true;
    }

    private static void foldOn(
            OperandStack stage, Reduction reduction, Operand[] in, int count, int paired, Operand out, long bytes) {
        long most = stage.pieceBytes(reduction);
        for (long at = 0; at < bytes; at += most) {
            int piece = (int) Math.min(most, bytes - at);
            int depth = 0;
            for (int next = 0, leaves = 1; next < count; leaves++) {
                stage.load(reduction, depth++, in[next++], at, piece);
                if (leaves <= paired) {
                    stage.load(reduction, depth, in[next++], at, piece);
                    stage.merge(reduction, depth - 1, piece);
                }
                // As in counting in binary: each carry joins two subtrees of one size.
                int carries = next == count ? depth - 1 : Integer.numberOfTrailingZeros(leaves);
                for (; carries > 0; carries--) {
                    stage.merge(reduction, --depth - 1, piece);
                }
            }
            stage.store(out, at, piece);
        }
    }

    private OperandStack stage(int laneKind) {
        if (stages[laneKind] == null) {
            stages[laneKind] = laneKind == Storage.NONE ? new PairOperands() : new NumberOperands(laneKind, scratch);
        }
        return stages[laneKind];
    }
}
