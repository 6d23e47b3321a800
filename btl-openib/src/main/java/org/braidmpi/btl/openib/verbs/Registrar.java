package org.braidmpi.btl.openib.verbs;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Makes memory known to a device. */
public interface Registrar {
    /** A memory region, the key by which this rank names it, and the key by which a peer does. */
    record Keys(long handle, int local, int remote) {}

    /** The address of element 0 of a direct buffer, or 0 if it has none. */
    long addressOf(Buffer buffer);

    Keys register(long address, long length, int access) throws VerbsFailure;

    /** If this fails, {@code memory} is never freed. */
    void deregister(Keys keys, @Nullable Object memory) throws VerbsFailure;

    /** Whether a registration that failed so met the locked-memory limit. A limit of zero gives EPERM. */
    static boolean isAtLimit(int errno) {
        return errno == VerbsFailure.ENOMEM || errno == VerbsFailure.EPERM;
    }
}
