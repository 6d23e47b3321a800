package org.braidmpi.btl.openib.verbs;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Library;
import com.kenai.jffi.MemoryIO;
import com.kenai.jffi.Type;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import jnr.ffi.LibraryLoader;
import jnr.ffi.mapper.FunctionMapper;
import org.braidmpi.base.error.Unavailable;

/** The real libibverbs, through jnr-ffi. Loading it takes some 200 ms, so only a host with a device touches it. */
public final class NativeVerbs implements Verbs {
    /** The name without a version comes only with the development package. */
    private static final String LIBRARY = "libibverbs.so.1";

    private static final int FORK_DISABLED = 0;

    private final Library library;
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
                return new Unavailable(
                        "jnr-ffi cannot load its native part; if java.io.tmpdir is read-only or noexec, give "
                                + "-Djffi.extract.dir=FOLDER (" + e + ")",
                        e);
            }
        }
    }

    NativeVerbs(String name) throws Unavailable {
        if (com.kenai.jffi.Platform.getPlatform().addressSize() != Long.SIZE) {
            throw new Unavailable("verbs need a 64-bit JVM");
        }
        Library found = Library.getCachedInstance(name, Library.LAZY | Library.LOCAL);
        if (found == null) {
            throw new Unavailable(name + " cannot be loaded; install rdma-core (" + Library.getLastError() + ")");
        }
        for (Method function : Ibv.class.getMethods()) {
            if (found.getSymbolAddress(symbol(function.getName())) == 0) {
                throw new Unavailable(name + " has no function " + symbol(function.getName()));
            }
        }
        library = found;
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
    public DataPath dataPath(long context) throws VerbsFailure {
        return new FunctionTable(
                required(context, Layout.Context.POST_SEND, "ibv_post_send"),
                required(context, Layout.Context.POST_RECV, "ibv_post_recv"),
                readLong(context + Layout.Context.POST_SRQ_RECV),
                required(context, Layout.Context.POLL_CQ, "ibv_poll_cq"),
                required(context, Layout.Context.REQ_NOTIFY_CQ, "ibv_req_notify_cq"));
    }

    private long required(long context, int offset, String verb) throws VerbsFailure {
        long function = readLong(context + offset);
        if (function == 0) {
            throw new VerbsFailure("looking up " + verb + " in the driver", VerbsFailure.EOPNOTSUPP);
        }
        return function;
    }

    @Override
    public Waiter waiter(int asyncFd, int channelFd) throws VerbsFailure {
        return new NativeWaiter(libc, this, asyncFd, channelFd);
    }

    @Override
    public int errno() {
        return runtime.getLastError();
    }

    @Override
    public int readInt(long address) {
        return MemoryIO.getInstance().getInt(address);
    }

    @Override
    public long readLong(long address) {
        return MemoryIO.getInstance().getLong(address);
    }

    @Override
    public long addressOf(Buffer buffer) {
        return MemoryIO.getInstance().getDirectBufferAddress(buffer);
    }

    /** Asks sysfs, because the verb for this is missing from libraries before 2020. */
    @Override
    public boolean isRoceV2(String device, int port, int gidIndex) {
        try {
            String type = "/sys/class/infiniband/" + device + "/ports/" + port + "/gid_attrs/types/" + gidIndex;
            return Files.readString(Path.of(type)).contains("v2");
        } catch (IOException e) {
            return false; // a kernel without the file knows only version 1
        }
    }

    @Override
    public boolean survivesFork() {
        long function = library.getSymbolAddress("ibv_is_fork_initialized");
        CallContext noArguments = FunctionTable.signature(0);
        return function != 0 && (int) Invoker.getInstance().invokeL0(noArguments, function) != FORK_DISABLED;
    }

    /** Results are cast, because a C int leaves the upper half of the register undefined. */
    private record FunctionTable(long send, long recv, long srqRecv, long poll, long arm) implements DataPath {
        private static final Invoker INVOKER = Invoker.getInstance();
        private static final CallContext TWO = signature(2);
        private static final CallContext THREE = signature(3);

        /** Saving errno would double the cost of a call, and these verbs return their error. */
        static CallContext signature(int arguments) {
            Type[] types = new Type[arguments];
            Arrays.fill(types, Type.SINT64);
            return CallContext.getCallContext(Type.SINT32, types, CallingConvention.DEFAULT, false);
        }

        @Override
        public int postSend(long qp, long request, long badRequest) {
            return (int) INVOKER.invokeL3(THREE, send, qp, request, badRequest);
        }

        @Override
        public int postRecv(long qp, long request, long badRequest) {
            return (int) INVOKER.invokeL3(THREE, recv, qp, request, badRequest);
        }

        @Override
        public int postSrqRecv(long srq, long request, long badRequest) {
            if (srqRecv == 0) {
                return VerbsFailure.EOPNOTSUPP;
            }
            return (int) INVOKER.invokeL3(THREE, srqRecv, srq, request, badRequest);
        }

        @Override
        public int pollCq(long cq, int most, long completions) {
            return (int) INVOKER.invokeL3(THREE, poll, cq, most, completions);
        }

        @Override
        public int reqNotifyCq(long cq) {
            return (int) INVOKER.invokeL2(TWO, arm, cq, 0);
        }
    }
}
