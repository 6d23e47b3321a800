package org.braidmpi.base.ffi;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Library;
import com.kenai.jffi.Platform;
import com.kenai.jffi.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.error.Unavailable;

/** A shared library of a 64-bit system. It stays loaded, like a class. */
public final class NativeLibrary implements Functions {
    private final String name;
    private final Library library;

    private static final class Calls {
        static final Invoker INVOKER = Invoker.getInstance();

        /** Saving errno would double the cost of a call. */
        static final CallContext SIX = signature(6);

        /** jffi unloads a library that is unreachable. */
        static final Set<Library> LOADED = ConcurrentHashMap.newKeySet();
    }

    private NativeLibrary(String name, Library library) {
        this.name = name;
        this.library = library;
    }

    /** @param remedy what to tell a user who lacks the library */
    public static NativeLibrary load(String name, String remedy) throws Unavailable {
        try {
            if (Platform.getPlatform().addressSize() != Long.SIZE) {
                throw new Unavailable(name + " needs a 64-bit JVM");
            }
            Library found = Library.getCachedInstance(name, Library.LAZY | Library.LOCAL);
            if (found == null) {
                throw new Unavailable(name + " cannot be loaded; " + remedy + " (" + Library.getLastError() + ")");
            }
            Calls.LOADED.add(found);
            return new NativeLibrary(name, found);
        } catch (LinkageError e) {
            throw new Unavailable(
                    "jnr-ffi cannot load its native part; if java.io.tmpdir is read-only or noexec, give "
                            + "-Djffi.extract.dir=FOLDER (" + e + ")",
                    e);
        }
    }

    static CallContext signature(int arguments) {
        Type[] types = new Type[arguments];
        Arrays.fill(types, Type.SINT64);
        return CallContext.getCallContext(Type.SINT64, types, CallingConvention.DEFAULT, false);
    }

    /** So that no call ever goes to NULL. */
    public void require(List<String> functions) throws Unavailable {
        for (String function : functions) {
            if (find(function) == 0) {
                throw new Unavailable(name + " has no function " + function);
            }
        }
    }

    @Override
    public long find(String function) {
        return library.getSymbolAddress(function);
    }

    @Override
    public long call(long function, long a, long b, long c, long d, long e, long f) {
        return Calls.INVOKER.invokeL6(Calls.SIX, function, a, b, c, d, e, f);
    }
}
