package org.braidmpi.btl.tcp;

import java.nio.ByteBuffer;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * A window on a user's direct buffer, whose own position and limit must not move. The last one is kept, so that sending
 * from the same buffer again allocates nothing.
 */
final class DirectView {
    private final ByteBuffer[] parts = {Region.EMPTY.bytes(), Region.EMPTY.bytes()};
    private @Nullable Object viewed;

    /** Whether a socket can read the cursor's bytes where they lie. */
    static boolean covers(Cursor data) {
        return data.kind() == Storage.BYTE_BUFFER && data.isContiguous() && ((ByteBuffer) data.storage()).isDirect();
    }

    /** The header, and then the next bytes of the cursor, which does not move. */
    ByteBuffer[] after(ByteBuffer header, Cursor data, int length) {
        if (viewed != data.storage()) {
            viewed = data.storage();
            parts[1] = ((ByteBuffer) viewed).duplicate();
        }
        int from = (int) (data.origin() + data.position());
        parts[0] = header;
        parts[1].limit(from + length).position(from);
        return parts;
    }

    /** Lets the collector have the user's buffer. */
    void release() {
        viewed = null;
        parts[1] = Region.EMPTY.bytes();
    }
}
