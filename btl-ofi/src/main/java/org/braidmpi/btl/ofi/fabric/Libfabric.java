package org.braidmpi.btl.ofi.fabric;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Functions;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeLibrary;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.base.ffi.SignalHandlers;
import org.braidmpi.rdma.LockedMemory;

/** The library, or a stand-in for it. */
public final class Libfabric {
    /** Up to so many, the provider over TCP finds a message sooner with poll(2) than with epoll(7). */
    private static final int FEW_SOCKETS = 8;

    private static final String NAME = "libfabric.so.1";

    /** AWS keeps its build, which is the one that knows EFA, off the loader's path. */
    private static final List<String> OF_AWS = List.of("/opt/amazon/efa/lib64/" + NAME, "/opt/amazon/efa/lib/" + NAME);

    /** Below 1.18, the first generations of EFA leave their RDMA off. */
    private static final int WANTED_VERSION = 1 << 16 | 18;

    private final Functions functions;

    public Libfabric(Functions functions) {
        this.functions = functions;
    }

    /** @param path empty to look in the usual places */
    public static Libfabric load(String path, long jobId, int ranks) throws Unavailable {
        Libc.require();
        prepareVariables(jobId, ranks);
        String name = !path.isEmpty()
                ? path
                : OF_AWS.stream()
                        .filter(file -> new File(file).exists())
                        .findFirst()
                        .orElse(NAME);
        NativeLibrary library = SignalHandlers.keep(
                () -> NativeLibrary.load(name, "install libfabric, or name the file in btl_ofi_library"));
        library.require(List.of("fi_version", "fi_getinfo", "fi_dupinfo", "fi_freeinfo", "fi_fabric", "fi_strerror"));
        return new Libfabric(library);
    }

    private static synchronized void prepareVariables(long jobId, int ranks) {
        Libc libc = Libc.INSTANCE;
        // With these, no library takes SIGSEGV even for the moment until SignalHandlers gives it back.
        libc.offerVariable("IPATH_NO_BACKTRACE", "1");
        libc.offerVariable("HFI_NO_BACKTRACE", "1");
        libc.removeVariable("HFI_BACKTRACE");
        libc.removeVariable("PSM3_BACKTRACE");
        libc.offerVariable("FI_EFA_ENABLE_SHM_TRANSFER", "0");
        // Braid has its own cache, and the library's would patch the JVM's mmap.
        libc.offerVariable("FI_MR_CACHE_MONITOR", "disabled");
        libc.offerVariable("FI_UNIVERSE_SIZE", String.valueOf(Math.max(256, ranks)));
        if (ranks <= FEW_SOCKETS) {
            libc.offerVariable("FI_OFI_RXM_DEF_TCP_WAIT_OBJ", "pollfd");
        }
        UUID job = new UUID(jobId, ~jobId);
        libc.offerVariable("FI_PSM2_UUID", job.toString());
        libc.offerVariable("FI_OPX_UUID", job.toString().replace("-", ""));
    }

    /** Such as "1.17". */
    public String version() {
        int version = (int) call("fi_version");
        return (version >> 16) + "." + (version & 0xffff);
    }

    int versionToAskFor() {
        return Math.min(WANTED_VERSION, (int) call("fi_version"));
    }

    Functions functions() {
        return functions;
    }

    long call(String exported, long... arguments) {
        return functions.call(functions.find(exported), arguments);
    }

    /** For set-up. Returns what is not an error. {@code what} names the object in the message. */
    int call(Method method, String what, long object, long... arguments) throws NativeFailure {
        long function = method.of(object);
        long[] all = Arrays.copyOf(arguments, 5);
        int result = function == 0
                ? -NativeFailure.ENOSYS
                : (int) functions.call(function, object, all[0], all[1], all[2], all[3], all[4]);
        if (result < 0) {
            throw failure(method + "(" + what + ")", result);
        }
        return result;
    }

    public NativeFailure failure(String call, int code) {
        int errno = Math.abs(code);
        String words = NativeMemory.getText(call("fi_strerror", errno)) + " (error " + errno + ")";
        return new NativeFailure(call, words + LockedMemory.advice(errno), errno);
    }
}
