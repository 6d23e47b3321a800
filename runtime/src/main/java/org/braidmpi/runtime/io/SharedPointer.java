package org.braidmpi.runtime.io;

import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.braidmpi.core.error.MpiError;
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
    static String newName(Hints hints, boolean oneHost) {
        String name =
                ".braid-pointer-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        String directory = hints.given().get(Hints.POINTER_DIRECTORY);
        String temporary = System.getProperty("java.io.tmpdir", "");
        if (directory == null && oneHost && new java.io.File(temporary).canWrite()) {
            directory = temporary;
        }
        return directory == null ? name : new java.io.File(directory, name).getAbsolutePath();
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
                disk = new Disk(path, OPTIONS);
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
