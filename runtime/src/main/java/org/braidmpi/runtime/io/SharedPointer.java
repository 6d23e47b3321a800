package org.braidmpi.runtime.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.rte.bootstrap.AgentBootstrap;
import org.jspecify.annotations.Nullable;

/**
 * The file pointer that all ranks share. It lies in a small side file that a rank locks, reads and writes, so it needs
 * nothing of the other ranks.
 *
 * <p>Collective calls never touch that file, and a program that makes no others never creates it. Between two of them
 * the pointer only grows, so its value is the greatest that any rank {@linkplain #known() knows}. They then start a new
 * generation, in which a stored value of an earlier one counts for nothing.
 */
final class SharedPointer {
    private static final String PREFIX = ".braid-pointer-";
    private static final int GENERATION = 0;
    private static final int VALUE = 8;
    private static final int RECORD_BYTES = 16;
    private static final Set<OpenOption> OPTIONS = Set.of(
            StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);

    private final Path path;
    private final int ranks;
    private final ByteBuffer record = ByteBuffer.allocate(RECORD_BYTES);
    private @Nullable Disk disk;
    private long generation = 1;
    private long known;

    SharedPointer(Path path, int ranks) {
        this.path = path;
        this.ranks = ranks;
    }

    /** A new name for the side file: a whole path, or a bare name that belongs beside the file. */
    static String newName(Hints hints, long job, boolean oneHost) {
        String name =
                prefixOf(job) + Long.toHexString(ThreadLocalRandom.current().nextLong());
        String directory = hints.given().get(Hints.POINTER_DIRECTORY);
        // mpirun removes the folder of its socket however the job ends.
        String socket = System.getenv(AgentBootstrap.SOCKET_VARIABLE);
        String temporary =
                socket != null ? new java.io.File(socket).getParent() : System.getProperty("java.io.tmpdir", "");
        if (directory == null && oneHost && new java.io.File(temporary).canWrite()) {
            directory = temporary;
        }
        return directory == null ? name : new java.io.File(directory, name).getAbsolutePath();
    }

    private static String prefixOf(long job) {
        return PREFIX + Long.toHexString(job) + "-";
    }

    /**
     * Removes the side files that killed jobs have left in a directory. Each rank holds a lock on one for as long as it
     * has it open, which is how a job on any host can tell.
     */
    static void removeAbandoned(Path directory, long job) {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, PREFIX + "*-*")) {
            for (Path file : files) {
                // Closing a file drops all of a process's locks on it, so those of this job are not even opened.
                if (!file.getFileName().toString().startsWith(prefixOf(job))) {
                    removeIfAbandoned(file);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            // The directory cannot be listed.
        }
    }

    private static void removeIfAbandoned(Path file) {
        try {
            Disk side = new Disk(
                    file, Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS));
            try {
                if (side.tryLock(Disk.UNUSED_BYTE, 1, false) != null) {
                    file.toFile().delete();
                }
            } finally {
                side.close();
            }
        } catch (MpiError e) {
            // Another user's, or gone already.
        }
    }

    Path directory() {
        return Objects.requireNonNull(path.getParent());
    }

    /** The value after this rank's last use. */
    synchronized long known() {
        return known;
    }

    /** Every rank calls this with the same value, once all have finished with the old one. */
    synchronized void restart(long position) {
        generation++;
        known = position;
    }

    synchronized long getAndAdd(long bytes) {
        if (ranks == 1) {
            known += bytes;
        } else {
            update(() -> {
                known = (record.getLong(GENERATION) == generation ? record.getLong(VALUE) : known) + bytes;
                record.putLong(GENERATION, generation).putLong(VALUE, known);
            });
        }
        return known - bytes;
    }

    private void update(Runnable change) {
        Disk side = open();
        FileLock lock = side.lock(0, RECORD_BYTES, false);
        try {
            Arrays.fill(record.array(), (byte) 0);
            side.read(0, record, 0, RECORD_BYTES);
            change.run();
            side.write(0, record, 0, RECORD_BYTES);
        } finally {
            side.unlock(lock);
        }
    }

    private Disk open() {
        if (disk == null) {
            try {
                disk = openAndHold();
            } catch (MpiError e) {
                throw new MpiError(
                        e.errorClass(),
                        "the shared file pointer has no place: " + e.getMessage() + "; give the hint "
                                + Hints.POINTER_DIRECTORY + " a directory that every rank can write",
                        e);
            }
        }
        return disk;
    }

    private Disk openAndHold() {
        while (true) {
            Disk side = new Disk(path, OPTIONS);
            // Ranks that are threads share one table of locks, in which the first one's keeps out the rest.
            boolean held = side.tryLock(Disk.UNUSED_BYTE, 1, true) != null || side.isLockedInThisJvm(Disk.UNUSED_BYTE);
            // Another job may have taken the new file for an abandoned one.
            if (held && Files.exists(path)) {
                return side;
            }
            side.close();
        }
    }

    /** Call it once no rank uses the pointer any more. */
    synchronized void close(boolean removing) {
        if (removing) {
            path.toFile().delete();
        }
        if (disk != null) {
            disk.close();
        }
    }
}
