package org.braidmpi.btl.tcp;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Loads {@link SocketCalls} once a rank has moved enough long frames to repay that, on a thread of its own. Until then,
 * and wherever it cannot be loaded or would not be safe, arrays are copied to and from the sockets' buffers.
 */
final class Pinning implements Runnable {
    /** For a shorter frame the further system call costs more than the copy. */
    static final int SHORTEST_FRAME = 32 << 10;

    /** Below this many retries, an allocation that keeps meeting pinned arrays may throw OutOfMemoryError. */
    private static final long SAFE_RETRIES = 100;

    private long bytesUntilLoad;
    private final boolean loadsAtOnce;
    private @Nullable Thread loader;
    private volatile @Nullable SocketCalls calls;

    Pinning(Settings settings) {
        bytesUntilLoad = settings.get(TcpProvider.PIN_ARRAYS) ? settings.get(TcpProvider.PIN_AFTER) : Long.MAX_VALUE;
        loadsAtOnce = bytesUntilLoad == 0;
    }

    /** Counts a long frame, and returns the calls if they are ready. */
    @Nullable
    SocketCalls onLongFrame(int bytes) {
        if (loader == null) {
            bytesUntilLoad -= bytes;
            if (bytesUntilLoad < 0) {
                loader = new Thread(this, "braid-native");
                loader.setDaemon(true);
                loader.start();
                if (loadsAtOnce) {
                    awaitLoader();
                }
            }
        }
        return calls;
    }

    @Override
    public void run() {
        try {
            if (System.getProperty("os.name").equals("Linux") && loadsQuietly() && collectorWaitsPatiently()) {
                calls = new SocketCalls();
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            // As with a temporary folder that allows no programs. Copies do the same work.
        }
    }

    /** From 24 on, Java warns about native code that was not allowed on its command line. */
    private static boolean loadsQuietly() throws ReflectiveOperationException {
        return Runtime.version().feature() < 24
                || (boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(Pinning.class.getModule());
    }

    /** Before 25, only if it was told to. The option is unknown, which throws, unless it was unlocked. */
    private static boolean collectorWaitsPatiently() {
        return Runtime.version().feature() >= 25
                || Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                                .getVMOption("GCLockerRetryAllocationCount")
                                .getValue())
                        >= SAFE_RETRIES;
    }

    /** The loader has a temporary file, which must not be left behind. */
    void awaitLoader() {
        boolean interrupted = false;
        while (loader != null && loader.isAlive()) {
            try {
                loader.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
