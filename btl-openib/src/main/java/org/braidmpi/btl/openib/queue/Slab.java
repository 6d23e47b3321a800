package org.braidmpi.btl.openib.queue;

import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.ProtectionDomain;
import org.braidmpi.btl.openib.verbs.Registrar;
import org.braidmpi.btl.openib.verbs.VerbsFailure;
import org.braidmpi.datatype.memory.Region;

/** Registered memory, cut into equal buffers. */
public final class Slab {
    private final Region region;
    private final long address;
    private final int bufferBytes;
    private final int count;
    private final int key;

    Slab(ProtectionDomain domain, Teardown teardown, int count, int bufferBytes) throws VerbsFailure {
        this.count = count;
        this.bufferBytes = bufferBytes;
        region = allocate(count * bufferBytes);
        address = domain.addressOf(region.bytes());
        Registrar.Keys keys = domain.register(address, region.size(), Codes.ACCESS_LOCAL_WRITE);
        teardown.add(Teardown.Stage.MEMORY, () -> domain.deregister(keys, region));
        key = keys.local();
    }

    /** As {@link Region#allocate}, but running out is a reason to do without this transport. */
    static Region allocate(int bytes) throws VerbsFailure {
        try {
            return Region.allocate(bytes);
        } catch (OutOfMemoryError e) {
            throw new VerbsFailure(
                    "allocating " + bytes + " bytes of buffers",
                    VerbsFailure.ENOMEM,
                    ". Raise -XX:MaxDirectMemorySize");
        }
    }

    public Region region() {
        return region;
    }

    public int offset(int buffer) {
        return buffer * bufferBytes;
    }

    public long address(int buffer) {
        return address + offset(buffer);
    }

    public int bufferBytes() {
        return bufferBytes;
    }

    public int key() {
        return key;
    }

    int count() {
        return count;
    }
}
