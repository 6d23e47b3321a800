package org.braidmpi.btl.openib.verbs;

import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jnr.ffi.LibraryLoader;
import jnr.ffi.mapper.FunctionMapper;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeLibrary;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.rdma.Cards;

/** The real libibverbs, through jnr-ffi. Loading it takes some 200 ms, so only a host with a device touches it. */
public final class NativeVerbs implements Verbs {
    /** The name without a version comes only with the development package. */
    private static final String LIBRARY = "libibverbs.so.1";

    private static final int FORK_DISABLED = 0;

    private static final String DEVICES = "/sys/class/infiniband/";

    private final NativeLibrary library;
    private final Ibv ibv;
    private final NativeWaiter.Libc libc;
    private final jnr.ffi.Runtime runtime;

    /** The library is loaded once and stays, like a class. */
    private static final class Loaded {
        static final Object VERBS_OR_FAILURE = tryToLoad();

        private static Object tryToLoad() {
            try {
                return new NativeVerbs(LIBRARY);
            } catch (Unavailable e) {
                return e;
            } catch (LinkageError | RuntimeException e) {
                return new Unavailable("jnr-ffi cannot bind " + LIBRARY + ": " + e, e);
            }
        }
    }

    NativeVerbs(String name) throws Unavailable {
        library = NativeLibrary.load(name, "install rdma-core");
        library.require(Arrays.stream(Ibv.class.getMethods())
                .map(function -> symbol(function.getName()))
                .toList());
        ibv = LibraryLoader.create(Ibv.class)
                .mapper(new FunctionMapper() {
                    @Override
                    public String mapFunctionName(String method, Context context) {
                        return symbol(method);
                    }
                })
                .failImmediately()
                .load(name);
        libc = LibraryLoader.create(NativeWaiter.Libc.class)
                .failImmediately()
                .load(jnr.ffi.Platform.getNativePlatform().getStandardCLibraryName());
        runtime = jnr.ffi.Runtime.getSystemRuntime();
    }

    public static Verbs load() throws Unavailable {
        if (Loaded.VERBS_OR_FAILURE instanceof Unavailable failure) {
            throw new Unavailable(failure.reason(), failure);
        }
        return (Verbs) Loaded.VERBS_OR_FAILURE;
    }

    private static String symbol(String method) {
        StringBuilder symbol = new StringBuilder("ibv_");
        for (int i = 0; i < method.length(); i++) {
            char letter = method.charAt(i);
            symbol.append(Character.isUpperCase(letter) ? "_" : "").append(Character.toLowerCase(letter));
        }
        return symbol.toString();
    }

    @Override
    public Ibv ibv() {
        return ibv;
    }

    @Override
    public DataPath dataPath(long context) throws NativeFailure {
        return new FunctionTable(
                library,
                required(context, Layout.Context.POST_SEND, "ibv_post_send"),
                required(context, Layout.Context.POST_RECV, "ibv_post_recv"),
                readLong(context + Layout.Context.POST_SRQ_RECV),
                required(context, Layout.Context.POLL_CQ, "ibv_poll_cq"),
                required(context, Layout.Context.REQ_NOTIFY_CQ, "ibv_req_notify_cq"));
    }

    private long required(long context, int offset, String verb) throws NativeFailure {
        long function = readLong(context + offset);
        if (function == 0) {
            throw new NativeFailure("looking up " + verb + " in the driver", NativeFailure.EOPNOTSUPP);
        }
        return function;
    }

    @Override
    public Waiter waiter(int asyncFd, int channelFd) throws NativeFailure {
        return new NativeWaiter(libc, this, asyncFd, channelFd);
    }

    @Override
    public int errno() {
        return runtime.getLastError();
    }

    @Override
    public int readInt(long address) {
        return NativeMemory.getInt(address);
    }

    @Override
    public long readLong(long address) {
        return NativeMemory.getLong(address);
    }

    @Override
    public long addressOf(Buffer buffer) {
        return NativeMemory.addressOf(buffer);
    }

    /** Asks sysfs, because the verb for this is missing from libraries before 2020. */
    @Override
    public boolean isRoceV2(String device, int port, int gidIndex) {
        // A kernel without the file knows only version 1.
        return ThisHost.read(DEVICES + device + "/ports/" + port + "/gid_attrs/types/" + gidIndex)
                .contains("v2");
    }

    @Override
    public int prefixLength(InetAddress address) {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(each -> each.getInterfaceAddresses().stream())
                    .filter(bound -> bound.getAddress().equals(address))
                    .mapToInt(InterfaceAddress::getNetworkPrefixLength)
                    .findFirst()
                    .orElse(-1);
        } catch (SocketException e) {
            return -1;
        }
    }

    @Override
    public int trafficClass(String device, int port) {
        Matcher global = Pattern.compile("Global tclass=(\\d{1,3})")
                .matcher(ThisHost.read(DEVICES + device + "/tc/" + port + "/traffic_class"));
        return global.find() ? Integer.parseInt(global.group(1)) : -1;
    }

    @Override
    public boolean isNear(String device) {
        return Cards.isNear(DEVICES + device);
    }

    @Override
    public boolean survivesFork() {
        long function = library.find("ibv_is_fork_initialized");
        return function != 0 && (int) library.call(function) != FORK_DISABLED;
    }

    private record FunctionTable(NativeLibrary library, long send, long recv, long srqRecv, long poll, long arm)
            implements DataPath {
        private int call(long function, long first, long second, long third) {
            return (int) library.call(function, first, second, third, 0, 0, 0);
        }

        @Override
        public int postSend(long qp, long request, long badRequest) {
            return call(send, qp, request, badRequest);
        }

        @Override
        public int postRecv(long qp, long request, long badRequest) {
            return call(recv, qp, request, badRequest);
        }

        @Override
        public int postSrqRecv(long srq, long request, long badRequest) {
            if (srqRecv == 0) {
                return NativeFailure.EOPNOTSUPP;
            }
            return call(srqRecv, srq, request, badRequest);
        }

        @Override
        public int pollCq(long cq, int most, long completions) {
            return call(poll, cq, most, completions);
        }

        @Override
        public int reqNotifyCq(long cq) {
            return call(arm, cq, 0, 0);
        }
    }
}
