package org.braidmpi.btl.ofi;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.RdmaTransfer;
import org.braidmpi.rdma.Slab;
import org.jspecify.annotations.Nullable;

/** One operation that the library may hold: its context, and a buffer. It is used again and again. */
final class Slot {
    final long context;
    final boolean receives;
    final Region region;
    final int offset;
    final long address;
    final long localKey;

    /** Null for a receive, and while it is free. */
    @Nullable
    OfiEndpoint owner;

    /** Set for a chunk of a get or a put. */
    @Nullable
    RdmaTransfer transfer;

    /** Where the chunk lies in its transfer. */
    long place;

    int length;

    // Whoever reads the completion queue sets these, under the monitor of the Nic.
    boolean completed;
    int error;
    int providerError;

    Slot(long context, boolean receives, Slab slab, int buffer) {
        this.context = context;
        this.receives = receives;
        region = slab.region();
        offset = slab.offset(buffer);
        address = slab.address(buffer);
        localKey = slab.key();
    }
}
