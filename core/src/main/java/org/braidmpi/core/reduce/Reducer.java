package org.braidmpi.core.reduce;

import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.memory.Storage;
import org.jspecify.annotations.Nullable;

/**
 * Applies reductions to any storage, a piece at a time so that the work stays in the first-level cache. The loops need
 * two arrays with one index; whatever lies otherwise is first copied to arrays of the reducer's own, which costs less
 * than a loop that is not vectorised. Sizes are whole items, and cursors are left anywhere. For one thread at a time.
 */
public final class Reducer {
    static final int PIECE_BYTES = 8 << 10;

    private final Region scratch = Region.allocate(2 * PIECE_BYTES);
    private final Lanes[] lanes = new Lanes[Storage.BYTE_BUFFER];
    private final Operand[] pair = new Operand[2];
    private final Operand incoming = new Operand();
    private final Operand target = new Operand();
    private @Nullable UserStage userStage;

    /** Two arrays of one kind, each with a cursor over it. */
    private record Lanes(Cursor incoming, Cursor sum) {}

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
        fold(reduction, pair, 2, out, bytes);
    }

    /** Sets {@code out} to {@code ((in[0] op in[1]) op in[2]) ...}. It may be the same bytes as any of them. */
    public void fold(Reduction reduction, Operand[] in, int count, Operand out, long bytes) {
        int kind = reduction.laneKind();
        if (bytes == 0) {
            return;
        }
        if (count == 1 || reduction.operator() == Operator.REPLACE) {
            copy(in[0], out, bytes);
        } else if (reduction.operator() == Operator.NO_OP) {
            copy(in[count - 1], out, bytes);
        } else if (kind == Storage.NONE) {
            foldItems(reduction, in, count, out, bytes);
        } else if (count > 2
                || !(combineInArrays(reduction, in[0], in[1], out, bytes)
                        || combineInArrays(reduction, in[1], in[0], out, bytes))) {
            foldLanes(reduction, in, count, out, bytes);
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

    private void foldLanes(Reduction reduction, Operand[] in, int count, Operand out, long bytes) {
        int kind = reduction.laneKind();
        Lanes own = lanes(kind);
        for (long at = 0; at < bytes; at += PIECE_BYTES) {
            int piece = (int) Math.min(PIECE_BYTES, bytes - at);
            own.sum.seek(0);
            in[0].read(at, own.sum, piece, scratch);
            for (int i = 1; i < count; i++) {
                own.incoming.seek(0);
                in[i].read(at, own.incoming, piece, scratch);
                reduction.applyToLanes(own.incoming.storage(), own.sum.storage(), 0, piece >> Storage.shift(kind));
            }
            own.sum.seek(0);
            out.write(at, own.sum, piece, scratch);
        }
    }

    private void foldItems(Reduction reduction, Operand[] in, int count, Operand out, long bytes) {
        UserOperation user = reduction.user();
        if (user != null) {
            // A user's function may itself reduce; it then gets a stage of its own.
            UserStage stage = userStage == null ? new UserStage() : userStage;
            userStage = null;
            try {
                stage.fold(user, reduction.type(), in, count, out, bytes, scratch);
            } finally {
                userStage = stage;
            }
            return;
        }
        int most = PIECE_BYTES - (int) (PIECE_BYTES % reduction.itemBytes());
        for (long at = 0; at < bytes; at += most) {
            int piece = (int) Math.min(most, bytes - at);
            in[0].read(at, scratch, 0, piece);
            for (int i = 1; i < count; i++) {
                in[i].read(at, scratch, PIECE_BYTES, piece);
                PairKernel.apply(reduction, scratch.bytes(), PIECE_BYTES, 0, piece);
            }
            out.write(at, scratch, 0, piece);
        }
    }

    private Lanes lanes(int kind) {
        Lanes known = lanes[kind];
        if (known == null) {
            known = new Lanes(newLane(kind), newLane(kind));
            lanes[kind] = known;
        }
        return known;
    }

    private static Cursor newLane(int kind) {
        int length = PIECE_BYTES >> Storage.shift(kind);
        Object array = switch (kind) {
            case Storage.DOUBLES -> new double[length];
            case Storage.FLOATS -> new float[length];
            case Storage.LONGS -> new long[length];
            case Storage.INTS -> new int[length];
            case Storage.SHORTS -> new short[length];
            case Storage.CHARS -> new char[length];
            default -> new byte[length];
        };
        return new Cursor().bindBytes(array, 0, PIECE_BYTES);
    }
}
