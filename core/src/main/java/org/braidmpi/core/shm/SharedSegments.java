package org.braidmpi.core.shm;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.settings.Settings;

/**
 * Makes and maps the files behind shared memory, for one rank and any of its threads. A segment is never left short or
 * unmapped, because touching it afterwards would kill the JVM; the collector frees it once its file is unlinked.
 */
public final class SharedSegments implements AutoCloseable {
    private final Path directory;
    private final String prefix;
    private final Set<String> linked = new HashSet<>();
    private final Map<String, Region> attachedForGood = new ConcurrentHashMap<>();
    private final SharedHeap heap = new SharedHeap(this);
    private long made;
    private boolean closed;

    /** Zeroed memory, and the name by which a neighbour {@linkplain #attach attaches} it. */
    public record Segment(String name, Region region) {
        /** Tells it from the other segments of its rank. */
        public long number() {
            return Long.parseLong(name, name.lastIndexOf('-') + 1, name.length(), 10);
        }
    }

    /** The name of the segment with this number, of the rank that made the named one. */
    public static String sibling(String name, long number) {
        return name.substring(0, name.lastIndexOf('-') + 1) + number;
    }

    public SharedHeap heap() {
        return heap;
    }

    public SharedSegments(Settings settings, int rank) {
        directory = directory(settings);
        prefix = SegmentOwner.OWN_PREFIX + rank + "-" + Long.toHexString(System.nanoTime()) + "-";
    }

    /** Processes that differ in this cannot reach each other over loopback, even where they share memory. */
    public static String networkNamespace() {
        return SegmentOwner.namespace("net");
    }

    /** Removes the files of processes that died. Any job may call it at any time. */
    public static void sweep(Settings settings) {
        sweep(directory(settings));
    }

    public Path directory() {
        return directory;
    }

    public long usableBytes() {
        return directory.toFile().getUsableSpace();
    }

    public Segment create(int bytes) throws Unavailable {
        String name = null;
        try {
            name = newFile();
            SegmentFile file = file(name);
            file.reserve(bytes);
            return new Segment(name, new Region(file.map()));
        } catch (IOException e) {
            if (name != null) {
                unlink(name);
            }
            throw new Unavailable(
                    "cannot reserve " + bytes + " bytes in " + directory + ", which has " + usableBytes() + " free ("
                            + e + "); enlarge it (Docker: --shm-size) or set " + SharedMemorySettings.DIRECTORY.name(),
                    e);
        }
    }

    /** Maps a segment that a rank of this host made and has not yet unlinked. */
    public Region attach(String name) throws Unavailable {
        if (!name.startsWith("braid-") || name.indexOf('/') >= 0 || name.indexOf(File.separatorChar) >= 0) {
            throw new Unavailable("\"" + name + "\" is not the name of a shared segment");
        }
        try {
            return new Region(file(name).map());
        } catch (IOException e) {
            throw new Unavailable("cannot map " + directory.resolve(name) + " (" + e + ")", e);
        }
    }

    /** As {@link #attach}, for a segment that its owner keeps to the end. It is mapped once, whoever asks. */
    public Region attachForGood(String name) throws Unavailable {
        Region region = attachedForGood.get(name);
        if (region == null) {
            region = attach(name);
            attachedForGood.put(name, region);
        }
        return region;
    }

    /** Removes the file of a segment of this rank. The memory lives on for those who have mapped it. */
    public synchronized void unlink(String name) {
        if (linked.contains(name) && delete(directory.resolve(name))) {
            linked.remove(name);
        }
    }

    /** Removes this rank's files, and makes no more. */
    @Override
    public void close() {
        heap.close();
        synchronized (this) {
            closed = true;
            for (String name : new ArrayList<>(linked)) {
                unlink(name);
            }
        }
    }

    private synchronized String newFile() throws IOException {
        if (closed) {
            throw new IOException("the rank is closing");
        }
        String name = prefix + made++;
        Path path = directory.resolve(name);
        try {
            Files.createFile(
                    path,
                    PosixFilePermissions.asFileAttribute(
                            EnumSet.of(PosixFilePermission.OWNER_READ, PosixFilePermission.OWNER_WRITE)));
        } catch (UnsupportedOperationException e) {
            Files.createFile(path);
        }
        linked.add(name);
        return name;
    }

    SegmentFile file(String name) {
        return new SegmentFile(directory.resolve(name));
    }

    private static Path directory(Settings settings) {
        String chosen = settings.get(SharedMemorySettings.DIRECTORY);
        if (!chosen.isEmpty()) {
            return Path.of(chosen);
        }
        Path usual = Path.of("/dev/shm");
        return usual.toFile().canWrite() ? usual : Path.of(System.getProperty("java.io.tmpdir"));
    }

    private static void sweep(Path directory) {
        String[] names = directory.toFile().list();
        for (String name : names == null ? new String[0] : names) {
            if (SegmentOwner.isOrphan(name)) {
                delete(directory.resolve(name));
            }
        }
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
