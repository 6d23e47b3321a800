package org.braidmpi.btl.ofi;

import java.io.File;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.ofi.fabric.Libfabric;
import org.braidmpi.testing.Lab;

/** Debian's libfabric. */
public final class RealLibrary {
    private RealLibrary() {}

    public static void require() {
        Lab.requireProgram("fi_info");
    }

    public static boolean isInstalled() {
        return new File("/usr/bin/fi_info").exists();
    }

    /** The transport on that provider, with no setting. */
    public static BtlProvider provider(String name) {
        require();
        try {
            return new FabricProvider(Libfabric.load("", 1, 8), List.of(name));
        } catch (Unavailable e) {
            throw new AssertionError(e.reason(), e);
        }
    }
}
