package org.braidmpi.rdma;

import org.braidmpi.bml.btl.Rdma;
import org.jspecify.annotations.Nullable;

/** Lends registrations to peers. The handles are used again, so each is closed once and then forgotten. */
final class Exposures {
    private final RegistrationCache cache;
    private @Nullable Handle spare;

    Exposures(RegistrationCache cache) {
        this.cache = cache;
    }

    /** Takes over the caller's use of the registration. {@code offset} is that of the first byte in its buffer. */
    synchronized Rdma.Exposure take(Registration registration, long offset) {
        Handle handle = spare == null ? new Handle() : spare;
        spare = handle.next;
        handle.registration = registration;
        handle.address = registration.remoteAddress(offset);
        handle.key = registration.remoteKey();
        return handle;
    }

    private synchronized void give(Handle handle) {
        if (handle.registration != null) {
            cache.release(handle.registration);
            handle.registration = null;
            handle.next = spare;
            spare = handle;
        }
    }

    private final class Handle implements Rdma.Exposure {
        @Nullable
        Registration registration;

        @Nullable
        Handle next;

        long address;
        long key;

        @Override
        public long address() {
            return address;
        }

        @Override
        public long key() {
            return key;
        }

        @Override
        public void close() {
            give(this);
        }
    }
}
