package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.host.ThisHost;

/** Tells whether two processes of different jobs share a loopback interface. Host names may be copies or aliases. */
public final class MachineIdentity {
    private static final String IDENTITY = find();

    private MachineIdentity() {}

    public static String identity() {
        return IDENTITY;
    }

    private static String find() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip() + "/"
                    + SegmentFiles.namespace("net");
        } catch (IOException e) {
            return ThisHost.name();
        }
    }
}
