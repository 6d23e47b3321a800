package org.braidmpi.core.shm;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The process that made a segment, as the start of the file's name: {@code braid-NAMESPACE-PID-}. A process id means
 * something only inside its namespace, and containers may share a folder without sharing one.
 */
final class SegmentOwner {
    private static final Path SELF = Path.of("/proc/self");
    private static final boolean HAS_PROC = Files.isDirectory(SELF);

    static final String NEIGHBOURS_PREFIX = "braid-" + namespace("pid") + "-";
    static final String OWN_PREFIX = NEIGHBOURS_PREFIX + ProcessHandle.current().pid() + "-";

    private SegmentOwner() {}

    /** The number of one of this process's namespaces, or 0 where there are none. */
    static String namespace(String sort) {
        try {
            String link =
                    Files.readSymbolicLink(SELF.resolve("ns").resolve(sort)).toString();
            return link.substring(link.indexOf('[') + 1, link.length() - 1);
        } catch (IOException | UnsupportedOperationException e) {
            return "0";
        }
    }

    /** Whether the file is a segment whose maker is known to be gone. */
    static boolean isOrphan(String fileName) {
        int end = fileName.indexOf('-', NEIGHBOURS_PREFIX.length());
        if (!fileName.startsWith(NEIGHBOURS_PREFIX) || end < 0 || fileName.startsWith(OWN_PREFIX)) {
            return false;
        }
        try {
            long pid = Long.parseLong(fileName.substring(NEIGHBOURS_PREFIX.length(), end));
            return (ProcessHandle.of(pid).isEmpty() && seesProcesses()) || isZombie(pid);
        } catch (NumberFormatException e) {
            return false;
        }
    }

    /** On Linux without /proc, the JDK takes every process for dead, even this one. */
    private static boolean seesProcesses() {
        return ProcessHandle.of(ProcessHandle.current().pid()).isPresent();
    }

    /** A killed process stays listed until its parent collects it, which in a container may be never. */
    private static boolean isZombie(long pid) {
        try {
            if (!HAS_PROC) {
                return false;
            }
            String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
            return stat.startsWith(") Z", stat.lastIndexOf(')'));
        } catch (IOException e) {
            return false;
        }
    }
}
