package org.braidmpi.btl.openib;

import java.io.File;
import java.util.List;
import org.braidmpi.bml.Btl;
import org.braidmpi.bml.BtlContext;
import org.braidmpi.bml.BtlProvider;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.settings.Settings;

/** Offers the transport. On a host with no device it looks into one folder and loads nothing else. */
public final class OpenibProvider implements BtlProvider {
    public static final String NAME = "openib";

    private static final String DEVICES = "/sys/class/infiniband";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        requireDevice();
        return VerbsProvider.ofThisHost().open(context);
    }

    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        requireDevice();
        return VerbsProvider.ofThisHost().describe(settings);
    }

    public static boolean hostHasDevice() {
        String[] devices = new File(DEVICES).list();
        return devices != null && devices.length > 0;
    }

    private static void requireDevice() throws Unavailable {
        if (!hostHasDevice()) {
            throw new Unavailable("this host has no RDMA device (nothing in " + DEVICES + ")");
        }
    }
}
