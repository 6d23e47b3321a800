package org.braidmpi.base.host;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;

/**
 * Where the files of shared segments lie, and whose they are. A name starts with {@code braid-NAMESPACE-PID-}, because
 * a process id means something only inside its namespace, and containers may share a folder without sharing one.
 */
public final class SegmentFiles {
    public static final Setting<String> DIRECTORY = Setting.text(
            "btl_sm_backing_directory",
            "",
            "The folder for shared-memory files. Empty means /dev/shm, or the temporary folder if that is unusable.");
    private static final Path SELF = Path.of("/proc/self");
    private static final boolean HAS_PROC = Files.isDirectory(SELF);

    public static final String NEIGHBOURS_PREFIX = "braid-" + namespace("pid") + "-";
    public static final String OWN_PREFIX =
            NEIGHBOURS_PREFIX + ProcessHandle.current().pid() + "-";

    private SegmentFiles() {}

    public static Path directory(Settings settings) {
        String chosen = settings.get(DIRECTORY);
        if (!chosen.isEmpty()) {
            return Path.of(chosen);
        }
        Path usual = Path.of("/dev/shm");
        return usual.toFile().canWrite() ? usual : Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** Removes the files of processes that died. Any job may call it at any time. */
    public static void sweep(Settings settings) {
        Path directory = directory(settings);
        for (String name : Objects.requireNonNullElse(directory.toFile().list(), new String[0])) {
            if (isOrphan(name)) {
                // It fails for another user's file, which that user's next job removes.
                directory.resolve(name).toFile().delete();
            }
        }
    }

    /** The number of one of this process's namespaces, or 0 where there are none. */
    public static String namespace(String sort) {
        try {
            String link =
                    Files.readSymbolicLink(SELF.resolve("ns").resolve(sort)).toString();
            return link.substring(link.indexOf('[') + 1, link.length() - 1);
        } catch (IOException | UnsupportedOperationException e) {
            return "0";
        }
    }

    /** Whether the file is a segment whose maker is known to be gone. */
    private static boolean isOrphan(String fileName) {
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
