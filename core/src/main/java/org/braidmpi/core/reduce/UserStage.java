package org.braidmpi.core.reduce;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;

/** Lays packed items out as their datatype does, which is how a user's operation expects them. */
final class UserStage {
    /** Large enough to spread the cost of a call, and small enough for the second-level cache. */
    private static final int PIECE_BYTES = 64 << 10;

    private static final long MOST_BYTES = Integer.MAX_VALUE - 256;

    private Bench sum = new Bench();
    private Bench next = new Bench();

    private static final class Bench {
        private final Cursor cursor = new Cursor();
        private Region memory = Region.EMPTY;
        /** The user may move its position and limit, so it is not the region's own. */
        private ByteBuffer shown = memory.bytes().duplicate();

        private int span;

        Cursor layOut(Type type, int items) {
            long origin = Math.max(0, -type.lowestByte(items));
            long needed = Math.max(origin + type.highestByte(items), items * type.extent());
            if (needed > MOST_BYTES) {
                throw new MpiError(
                        ErrorClass.TYPE,
                        "one item of the type " + type + " spans " + needed
                                + " bytes, which is more than a buffer for a user's operation can hold");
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

    void fold(UserOperation operation, Type type, Operand[] in, int count, Operand out, long bytes, Region scratch) {
        long most = Math.max(1, PIECE_BYTES / Math.max(type.size(), Math.abs(type.extent()))) * type.size();
        for (long at = 0; at < bytes; at += most) {
            long piece = Math.min(most, bytes - at);
            int items = (int) (piece / type.size());
            in[0].read(at, sum.layOut(type, items), (int) piece, scratch);
            for (int i = 1; i < count; i++) {
                in[i].read(at, next.layOut(type, items), (int) piece, scratch);
                operation.combine(sum.show(), next.show(), items);
                Bench result = next;
                next = sum;
                sum = result;
            }
            sum.cursor.seek(0);
            out.write(at, sum.cursor, (int) piece, scratch);
        }
    }
}
