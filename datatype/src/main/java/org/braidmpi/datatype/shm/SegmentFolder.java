package org.braidmpi.datatype.shm;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.settings.CounterStart;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.datatype.memory.Region;

/**
 * The files behind one rank's shared segments. A file is never left shorter than its mapping, because touching it there
 * would raise a signal. Any thread may use it.
 */
public final class SegmentFolder {
    private final Path directory;
    private final String prefix;
    private final Set<String> linked = new HashSet<>();
    private long made;
    private boolean closed;

    SegmentFolder(Settings settings, int rank) {
        directory = SegmentFiles.directory(settings);
        prefix = SegmentFiles.OWN_PREFIX + rank + "-" + Long.toHexString(System.nanoTime()) + "-";
        made = CounterStart.below(1L << Integer.SIZE, settings);
    }

    public Path directory() {
        return directory;
    }

    public long usableBytes() {
        return directory.toFile().getUsableSpace();
    }

    Segment create(int bytes, Mappings mappings) throws Unavailable {
        String name = "";
        try {
            long number = newFile();
            name = prefix + number;
            file(name).reserve(bytes);
            return new Segment(name, number, new Region(mappings.map(file(name))));
        } catch (IOException e) {
            unlink(name);
            throw new Unavailable(
                    "cannot reserve " + bytes + " bytes in " + directory + ", which has " + usableBytes() + " free ("
                            + e + "); enlarge it (Docker: --shm-size) or set " + SegmentFiles.DIRECTORY.name(),
                    e);
        }
    }

    ByteBuffer map(String name, Mappings mappings) throws Unavailable {
        if (!name.startsWith("braid-") || name.indexOf('/') >= 0 || name.indexOf(File.separatorChar) >= 0) {
            throw new Unavailable("\"" + name + "\" is not the name of a shared segment");
        }
        try {
            return mappings.map(file(name));
        } catch (IOException e) {
            throw new Unavailable("cannot map " + directory.resolve(name) + " (" + e + ")", e);
        }
    }

    /** Somebody may have removed it, as systemd does when the user logs out. */
    boolean exists(String name) {
        return directory.resolve(name).toFile().exists();
    }

    /** Frees the memory in every process that has mapped it, and removes the file. A stale view then shows zeros. */
    void remove(Segment segment) {
        try {
            file(segment.name()).empty(segment.size());
        } catch (IOException e) {
            // The file is gone, or Windows keeps it whole. The memory goes with its last mapping.
        }
        unlink(segment.name());
    }

    /** Removes the file of a segment of this rank. The memory lives on for those who have mapped it. */
    public synchronized void unlink(String name) {
        if (linked.contains(name) && delete(directory.resolve(name))) {
            linked.remove(name);
        }
    }

    synchronized void close() {
        closed = true;
        for (String name : new ArrayList<>(linked)) {
            unlink(name);
        }
    }

    private synchronized long newFile() throws IOException {
        if (closed) {
            throw new IOException("the rank is closing");
        }
        long number = made++;
        Path path = directory.resolve(prefix + number);
        try {
            Files.createFile(
                    path,
                    PosixFilePermissions.asFileAttribute(
                            EnumSet.of(PosixFilePermission.OWNER_READ, PosixFilePermission.OWNER_WRITE)));
        } catch (UnsupportedOperationException e) {
            Files.createFile(path);
        }
        linked.add(prefix + number);
        return number;
    }

    private SegmentFile file(String name) {
        return new SegmentFile(directory.resolve(name));
    }

    private static boolean delete(Path path) {
        try {
            Files.deleteIfExists(path);
            return true;
        } catch (IOException e) {
            // Another user's file, or Windows, which keeps a mapped one: a later sweep gets it.
            return false;
        }
    }
}
