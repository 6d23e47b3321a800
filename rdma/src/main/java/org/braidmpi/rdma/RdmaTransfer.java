package org.braidmpi.rdma;

import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** One get or put, which moves in chunks. It is used again and again. */
public final class RdmaTransfer {
    boolean writing;
    long remoteAddress;
    long remoteKey;
    long length;

    /** Where it starts in its cursor. */
    long start;

    long posted;
    int chunksUnderWay;
    boolean allPosted;

    @Nullable
    Cursor cursor;

    Rdma.@Nullable Listener listener;

    @Nullable
    MpiError failure;

    @Nullable
    Registration registration;

    @Nullable
    RdmaTransfer next;

    public boolean isWriting() {
        return writing;
    }

    /** The place in the transfer of the next chunk. */
    public long posted() {
        return posted;
    }

    public long unposted() {
        return length - posted;
    }

    /** Of the next chunk. */
    public long remoteAddress() {
        return remoteAddress + posted;
    }

    public long remoteKey() {
        return remoteKey;
    }

    /** Whether the device reaches the user's buffer itself. */
    public boolean isDirect() {
        return registration != null;
    }

    /** Of the next chunk of a direct transfer. */
    public long localAddress() {
        return Objects.requireNonNull(registration)
                .address(Objects.requireNonNull(cursor).origin() + start + posted);
    }

    public long localKey() {
        return Objects.requireNonNull(registration).localKey();
    }

    /** Copies the next chunk of a put. */
    public void copyOut(Region to, int offset, int bytes) {
        cursorAt(posted).read(to, offset, bytes);
    }

    /** Stores a chunk of a get. */
    public void copyIn(long place, Region from, int offset, int bytes) {
        cursorAt(place).write(from, offset, bytes);
    }

    Cursor cursorAt(long place) {
        Cursor data = Objects.requireNonNull(cursor);
        if (data.position() != start + place) {
            data.seek(start + place);
        }
        return data;
    }

    /** {@code last} may come after the last byte, with no bytes. */
    public void onPosted(int bytes, boolean last) {
        posted += bytes;
        chunksUnderWay++;
        allPosted = last;
    }

    public void onChunkDone() {
        chunksUnderWay--;
    }

    /** Nothing more of it is posted. It fails once the chunks under way are back. */
    public void giveUp(MpiError cause) {
        failure = cause;
        allPosted = true;
    }
}
