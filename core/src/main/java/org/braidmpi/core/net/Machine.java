package org.braidmpi.core.net;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.core.bootstrap.ThisHost;
import org.braidmpi.core.shm.SegmentFolder;

/** Tells whether two processes of different jobs share a loopback interface. Host names may be copies or aliases. */
public final class Machine {
    private static final String IDENTITY = find();

    private Machine() {}

    public static String identity() {
        return IDENTITY;
    }

    private static String find() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip() + "/"
                    + SegmentFolder.networkNamespace();
        } catch (IOException e) {
            return ThisHost.name();
        }
    }
}
