package org.braidmpi.datatype.reduce;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Type;

/** Lays packed items out as their datatype does, which is how a user's operation expects them. */
final class UserOperands implements OperandStack {
    /** Large enough to spread the cost of a call, and small enough for the second-level cache. */
    private static final int PIECE_BYTES = 64 << 10;

    private static final long MOST_BYTES = Integer.MAX_VALUE - 256;

    private final Region scratch;
    private final Slot[] slots = new Slot[SLOTS];

    private static final class Slot {
        private final Cursor cursor = new Cursor();
        private Region memory = Region.EMPTY;
        /** The user may move its position and limit, so it is not the region's own. */
        private ByteBuffer shown = memory.bytes().duplicate();

        private int span;

        Cursor layOut(Type type, long items) {
            long origin = Math.max(0, -type.lowestByte(items));
            long needed = Math.max(origin + type.highestByte(items), items * type.extent());
            if (needed > MOST_BYTES) {
                throw tooLarge(type);
            }
            span = (int) needed;
            if (memory.size() < span) {
                memory = Region.allocate((int) Math.min(MOST_BYTES, Math.max(span, 2L * memory.size())));
                shown = memory.bytes().duplicate();
            }
            return cursor.bind(memory, origin, items, type);
        }

        ByteBuffer show() {
            return shown.clear().limit(span).order(ByteOrder.nativeOrder());
        }
    }

    UserOperands(Region scratch) {
        this.scratch = scratch;
    }

    @Override
    public long pieceBytes(Reduction reduction) {
        Type type = reduction.type();
        if (type.size() > MOST_BYTES) {
            throw tooLarge(type);
        }
        return Math.max(1, PIECE_BYTES / Math.max(type.size(), Math.abs(type.extent()))) * type.size();
    }

    @Override
    public void load(Reduction reduction, int slot, Operand from, long at, int bytes) {
        if (slots[slot] == null) {
            slots[slot] = new Slot();
        }
        from.read(at, slots[slot].layOut(reduction.type(), bytes / reduction.itemBytes()), bytes, scratch);
    }

    @Override
    public void merge(Reduction reduction, int slot, int bytes) {
        Slot left = slots[slot];
        Slot right = slots[slot + 1];
        Objects.requireNonNull(reduction.user())
                .combine(left.show(), right.show(), (int) (bytes / reduction.itemBytes()));
        slots[slot] = right;
        slots[slot + 1] = left;
    }

    @Override
    public void store(Operand to, long at, int bytes) {
        slots[0].cursor.seek(0);
        to.write(at, slots[0].cursor, bytes, scratch);
    }

    private static MpiError tooLarge(Type type) {
        return new MpiError(
                ErrorClass.TYPE,
                "one item of the type " + type + " spans more than the 2 GiB that a user's operation can be given");
    }
}
