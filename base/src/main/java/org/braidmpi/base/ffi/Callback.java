package org.braidmpi.base.ffi;

import com.kenai.jffi.Closure;
import com.kenai.jffi.ClosureManager;
import java.util.Arrays;

/** A C function of integers and pointers that runs Java code, on whichever thread calls it. It is never freed. */
public final class Callback {
    /** It must not throw. */
    public interface Body {
        void run(long[] arguments);
    }

    private Callback() {}

    /** Returns the function's address. */
    public static long of(int argumentCount, Body body) {
        Closure closure = buffer -> {
            long[] arguments = new long[argumentCount];
            Arrays.setAll(arguments, buffer::getLong);
            body.run(arguments);
            buffer.setLongReturn(0);
        };
        Closure.Handle handle =
                ClosureManager.getInstance().newClosure(closure, NativeLibrary.signature(argumentCount));
        handle.setAutoRelease(false);
        return handle.getAddress();
    }
}
