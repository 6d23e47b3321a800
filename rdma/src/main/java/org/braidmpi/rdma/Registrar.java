package org.braidmpi.rdma;

import java.nio.Buffer;
import org.braidmpi.base.ffi.NativeFailure;
import org.jspecify.annotations.Nullable;

/** Makes memory known to a device. */
public interface Registrar {
    /** The rights of a registration, which are also those of verbs. The device may always read it for this rank. */
    int LOCAL_WRITE = 1;

    int REMOTE_WRITE = 2;
    int REMOTE_READ = 4;

    /**
     * A memory region.
     *
     * @param local how this rank names it
     * @param remote how a peer does
     * @param start the address that a peer gives for its first byte
     */
    record Keys(long handle, long local, long remote, long start) {}

    /** The address of element 0 of a direct buffer, or 0 if it has none. */
    long addressOf(Buffer buffer);

    Keys register(long address, long length, int access) throws NativeFailure;

    /** If this fails, {@code memory} is never freed. */
    void deregister(Keys keys, @Nullable Object memory) throws NativeFailure;

    /** Whether a registration that failed so met the locked-memory limit. A limit of zero gives EPERM. */
    static boolean isAtLimit(int errno) {
        return errno == NativeFailure.ENOMEM || errno == NativeFailure.EPERM;
    }
}
