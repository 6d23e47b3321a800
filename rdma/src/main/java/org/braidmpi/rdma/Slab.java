package org.braidmpi.rdma;

import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.datatype.memory.Region;

/** Registered memory, cut into equal buffers. */
public final class Slab {
    private final Region region;
    private final long address;
    private final int bufferBytes;
    private final int count;
    private final Registrar registrar;
    private final Registrar.Keys keys;

    public Slab(Registrar registrar, int count, int bufferBytes) throws NativeFailure {
        this.registrar = registrar;
        this.count = count;
        this.bufferBytes = bufferBytes;
        region = allocate(count * bufferBytes);
        address = registrar.addressOf(region.bytes());
        keys = registrar.register(address, region.size(), Registrar.LOCAL_WRITE);
    }

    public void close() throws NativeFailure {
        registrar.deregister(keys, region);
    }

    /** As {@link Region#allocate}, but running out is a reason to do without this transport. */
    public static Region allocate(int bytes) throws NativeFailure {
        try {
            return Region.allocate(bytes);
        } catch (OutOfMemoryError e) {
            throw new NativeFailure(
                    "allocating " + bytes + " bytes of buffers",
                    NativeFailure.ENOMEM,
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

    public long key() {
        return keys.local();
    }

    public int count() {
        return count;
    }
}
