package org.braidmpi.btl.openib;

import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.openib.queue.SendQueue;
import org.braidmpi.btl.openib.queue.Slab;
import org.braidmpi.btl.openib.registration.Registration;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** One get or put, which moves in chunks. It is used again and again. */
final class RdmaTransfer implements SendQueue.Owner {
    int opcode;
    long remoteAddress;
    int remoteKey;
    long length;
    long posted;
    long completed;

    @Nullable
    Cursor cursor;

    Rdma.@Nullable Listener listener;

    /** Set if the device reaches the user's buffer itself. */
    @Nullable
    Registration registration;

    long localAddress;

    @Nullable
    RdmaTransfer next;

    @Override
    public void onRetired(@Nullable Slab slab, int buffer, int bytes) {
        completed += bytes;
        if (slab != null && cursor != null && opcode == Codes.WR_RDMA_READ) {
            cursor.write(slab.region(), slab.offset(buffer), bytes);
        }
    }
}
