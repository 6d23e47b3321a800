package org.braidmpi.btl.openib.verbs;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.Buffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A protection domain, and the registration of memory in it. Any thread may call it. */
public final class ProtectionDomain implements Registrar {
    private final Device device;
    private final long handle;
    private final long largestRegion;

    public ProtectionDomain(Device device, long largestRegion) throws VerbsFailure {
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
    public Keys register(long address, long length, int access) throws VerbsFailure {
        boolean fits = length <= largestRegion;
        long region = fits ? device.ibv().regMr(handle, address, length, access) : 0;
        if (region == 0) {
            int errno = fits ? Math.abs(device.verbs().errno()) : VerbsFailure.EINVAL;
            String arguments = "addr=0x" + Long.toHexString(address) + ", length=" + length + ", access=" + access;
            String advice = Registrar.isAtLimit(errno) ? lockedMemoryAdvice() : "";
            throw new VerbsFailure(device.call("ibv_reg_mr", arguments), errno, advice);
        }
        Verbs verbs = device.verbs();
        return new Keys(region, verbs.readInt(region + Layout.Mr.LKEY), verbs.readInt(region + Layout.Mr.RKEY));
    }

    @Override
    public void deregister(Keys keys, @Nullable Object memory) throws VerbsFailure {
        int status = device.ibv().deregMr(keys.handle());
        if (status != 0) {
            if (memory != null) {
                Cleaner.create().register(ProtectionDomain.class, new Leak(memory));
            }
            throw VerbsFailure.ofStatus(device.call("ibv_dereg_mr", "lkey=" + keys.local()), status);
        }
    }

    public void close() throws VerbsFailure {
        device.check(device.ibv().deallocPd(handle), "ibv_dealloc_pd", "");
    }

    /** Keeps memory from the collector as long as this class lives, because the device may still write to it. */
    private record Leak(Object memory) implements Runnable {
        @Override
        public void run() {}
    }

    private static String lockedMemoryAdvice() {
        String limit = lockedMemoryLimit();
        return limit.equals("unlimited")
                ? ". The locked-memory limit (`ulimit -l`) is unlimited, so the host or the device is short of memory"
                : ". The locked-memory limit is " + limit + ". Raise it with `ulimit -l unlimited`";
    }

    /** This process's limit, as "8192 KiB", "unlimited" or "unknown". */
    public static String lockedMemoryLimit() {
        String label = "Max locked memory";
        try {
            for (String line : Files.readAllLines(Path.of("/proc/self/limits"))) {
                if (line.startsWith(label)) {
                    String soft = line.substring(label.length()).strip().split(" ", 2)[0];
                    return soft.equals("unlimited") ? soft : Long.parseLong(soft) / 1024 + " KiB";
                }
            }
            return "unknown";
        } catch (IOException | NumberFormatException e) {
            return "unknown";
        }
    }
}
