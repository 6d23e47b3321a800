package org.braidmpi.btl.openib;

import java.io.File;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;

/** Offers the transport. On a host with no device it looks into one folder and loads nothing else. */
public final class OpenibProvider implements BtlProvider {
    public static final String NAME = "openib";

    private static final String DEVICES = "/sys/class/infiniband";
    private static final String DEVICE_FILES = "/dev/infiniband";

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

    @Override
    public boolean hostHasCard() {
        return kernelHasDevice() && new File(DEVICE_FILES).exists();
    }

    private static boolean kernelHasDevice() {
        String[] devices = new File(DEVICES).list();
        return devices != null && devices.length > 0;
    }

    private static void requireDevice() throws Unavailable {
        if (!kernelHasDevice()) {
            throw new Unavailable("this host has no RDMA device (nothing in " + DEVICES + ")");
        }
        if (!new File(DEVICE_FILES).exists()) {
            throw new Unavailable("this host has an RDMA device but no " + DEVICE_FILES
                    + "; load the module ib_uverbs, or pass that folder into the container");
        }
    }
}
