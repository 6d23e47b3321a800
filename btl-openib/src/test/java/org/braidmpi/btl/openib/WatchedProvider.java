package org.braidmpi.btl.openib;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;

/** Notes each failure and warning that a transport reports, even those that the BML ignores late in Finalize. */
public final class WatchedProvider implements BtlProvider {
    private static final Set<String> COMPLAINTS = Set.of("linkFailed", "warn");

    private final BtlProvider inner;
    private final Queue<String> complaints = new ConcurrentLinkedQueue<>();

    public WatchedProvider(BtlProvider inner) {
        this.inner = inner;
    }

    public List<String> complaints() {
        return List.copyOf(complaints);
    }

    @Override
    public String name() {
        return inner.name();
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        Class<?>[] types = {BtlContext.class};
        return inner.open((BtlContext) Proxy.newProxyInstance(
                types[0].getClassLoader(), types, (proxy, method, arguments) -> {
                    if (COMPLAINTS.contains(method.getName())) {
                        complaints.add(String.valueOf(arguments[arguments.length - 1]));
                    }
                    try {
                        return method.invoke(context, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        return inner.describe(settings);
    }
}
