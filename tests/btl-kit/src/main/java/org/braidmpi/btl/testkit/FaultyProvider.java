package org.braidmpi.btl.testkit;

import java.util.List;
import java.util.ServiceLoader;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.jspecify.annotations.Nullable;

/**
 * Wraps any transport in {@link Faults}. Give every rank the same faults, and name the one that fails in them.
 *
 * <p>For real processes, put this module on the class path and run with, for example, {@code --mca btl faulty,tcp
 * --mca btl_faulty btl=sm,rank=1,open}.
 */
public final class FaultyProvider implements BtlProvider, SettingGroup {
    private static final Setting<String> FAULTS =
            Setting.text("btl_faulty", "", "For tests: the transport that faulty wraps, and its faults.");

    private final @Nullable BtlProvider inner;
    private final @Nullable Faults fixed;

    /** The transport named {@code faulty}, which takes everything from its setting. */
    public FaultyProvider() {
        inner = null;
        fixed = null;
    }

    /** Keeps the name of the transport that it wraps. */
    public FaultyProvider(BtlProvider inner, String faults) {
        this.inner = inner;
        this.fixed = new Faults(faults);
    }

    @Override
    public String name() {
        return inner == null ? "faulty" : inner.name();
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        Faults faults = faults(context.settings());
        BtlProvider wrapped = wrapped(faults);
        if (faults.fails("open", context.peers().self())) {
            throw new Unavailable("an injected failure to open");
        }
        return new FaultyBtl(context, wrapped, faults);
    }

    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        return wrapped(faults(settings)).describe(settings);
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(FAULTS);
    }

    private Faults faults(Settings settings) {
        return fixed == null ? new Faults(settings.get(FAULTS)) : fixed;
    }

    private BtlProvider wrapped(Faults faults) throws Unavailable {
        if (inner != null) {
            return inner;
        }
        for (BtlProvider provider : ServiceLoader.load(BtlProvider.class)) {
            if (provider.name().equals(faults.btl()) && !(provider instanceof FaultyProvider)) {
                return provider;
            }
        }
        throw new Unavailable(FAULTS.name() + " names no transport to wrap");
    }
}
