package org.braidmpi.btl.openib.verbs;

import java.nio.Buffer;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.rdma.LockedMemory;
import org.braidmpi.rdma.Registrar;
import org.jspecify.annotations.Nullable;

/** A protection domain, and the registration of memory in it. Any thread may call it. */
public final class ProtectionDomain implements Registrar {
    private final Device device;
    private final long handle;
    private final long largestRegion;

    private volatile boolean relaxedOrdering;

    public ProtectionDomain(Device device, long largestRegion, boolean relaxedOrdering) throws NativeFailure {
        this.relaxedOrdering = relaxedOrdering;
        this.device = device;
        this.largestRegion = largestRegion;
        this.handle = device.created(device.ibv().allocPd(device.context()), "ibv_alloc_pd", "");
    }

    public long handle() {
        return handle;
    }

    @Override
    public long addressOf(Buffer buffer) {
        return device.verbs().addressOf(buffer);
    }

    @Override
    public Keys register(long address, long length, int access) throws NativeFailure {
        boolean fits = length <= largestRegion;
        long region = fits ? registerRegion(address, length, access) : 0;
        if (region == 0) {
            int errno = fits ? Math.abs(device.verbs().errno()) : NativeFailure.EINVAL;
            String arguments = "addr=0x" + Long.toHexString(address) + ", length=" + length + ", access=" + access;
            throw new NativeFailure(device.call("ibv_reg_mr", arguments), errno, LockedMemory.advice(errno));
        }
        Verbs verbs = device.verbs();
        long remoteKey = Integer.toUnsignedLong(verbs.readInt(region + Layout.Mr.RKEY));
        return new Keys(region, verbs.readInt(region + Layout.Mr.LKEY), remoteKey, address);
    }

    /**
     * Relaxed ordering lets the card's writes to memory overtake each other, which some processors need for full speed.
     * A completion still follows them all. What a peer writes has none, so such memory keeps the strict order.
     */
    private long registerRegion(long address, long length, int access) {
        if (!relaxedOrdering || (access & REMOTE_WRITE) != 0) {
            return device.ibv().regMr(handle, address, length, access);
        }
        long region = device.ibv().regMr(handle, address, length, access | Codes.ACCESS_RELAXED_ORDERING);
        if (region == 0 && Math.abs(device.verbs().errno()) == NativeFailure.EINVAL) {
            // A library from before 2020 does not know the flag.
            region = device.ibv().regMr(handle, address, length, access);
            relaxedOrdering = region == 0;
        }
        return region;
    }

    @Override
    public void deregister(Keys keys, @Nullable Object memory) throws NativeFailure {
        int status = device.ibv().deregMr(keys.handle());
        if (status != 0) {
            if (memory != null) {
                LockedMemory.leak(memory);
            }
            throw NativeFailure.ofStatus(device.call("ibv_dereg_mr", "lkey=" + keys.local()), status);
        }
    }

    public void close() throws NativeFailure {
        device.check(device.ibv().deallocPd(handle), "ibv_dealloc_pd", "");
    }
}
