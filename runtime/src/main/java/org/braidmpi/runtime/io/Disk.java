package org.braidmpi.runtime.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One open file, for any number of threads. An interrupt would close a {@code FileChannel}, so this is an asynchronous
 * channel whose tasks run on the calling thread.
 */
final class Disk {
    private static final long LONGEST_PAUSE_NANOS = 1_000_000;
    private static final int ZERO_BYTES = 1 << 20;

    /** A lock here is in no access's way. */
    static final long UNUSED_BYTE = Long.MAX_VALUE - 1;

    private final Path path;
    private final AsynchronousFileChannel channel;
    private final boolean readable;
    private final boolean cached;

    Disk(Path path, Set<? extends OpenOption> options) {
        this.path = path;
        readable = options.contains(StandardOpenOption.READ);
        IoErrors.refuseDirectory(path);
        // Windows runs its completion loop on the executor, which must then have threads of its own.
        CallingThread executor = java.io.File.separatorChar == '/' ? new CallingThread() : null;
        try {
            channel = AsynchronousFileChannel.open(path, options, executor);
        } catch (IOException e) {
            throw IoErrors.of("open", path, e);
        }
        cached = isOnNfs(path);
    }

    private static boolean isOnNfs(Path path) {
        try {
            return Files.getFileStore(path).type().startsWith("nfs");
        } catch (IOException e) {
            // The mount table does not list it, as in some containers.
            return false;
        }
    }

    /**
     * Runs reads or writes of some bytes, under a lock if they must be {@code atomic} or the file is on NFS. Without
     * one, an NFS client writes back whole pages, stale bytes of other ranks included, and reads from its cache. Taking
     * a lock makes it ask the server, and releasing one makes it send what was written.
     */
    long guarded(long position, long length, boolean writing, boolean atomic, LongSupplier work) {
        if ((!atomic && !cached) || length == 0) {
            return work.getAsLong();
        }
        FileLock lock = lock(position, length, !writing);
        try {
            return work.getAsLong();
        } finally {
            unlock(lock);
        }
    }

    /** Fills part of the buffer, and returns fewer bytes only at the end of the file. */
    int read(long position, ByteBuffer to, int offset, int length) {
        ByteBuffer part = to.slice(offset, length);
        int got = 0;
        while (part.hasRemaining() && got >= 0) {
            got = finish("read", channel.read(part, position + part.position()));
        }
        return part.position();
    }

    /** As {@link #read}, for a caller that is not inside {@link #guarded}. */
    int readGuarded(long position, ByteBuffer to, int offset, int length) {
        return (int) guarded(position, length, false, false, () -> read(position, to, offset, length));
    }

    void writeGuarded(long position, ByteBuffer from, int offset, int length) {
        guarded(position, length, true, false, () -> {
            write(position, from, offset, length);
            return length;
        });
    }

    void write(long position, ByteBuffer from, int offset, int length) {
        ByteBuffer part = from.slice(offset, length);
        while (part.hasRemaining()) {
            finish("write", channel.write(part, position + part.position()));
        }
    }

    long size() {
        return guarded(UNUSED_BYTE, 1, !readable, false, this::knownSize);
    }

    private long knownSize() {
        try {
            return channel.size();
        } catch (IOException e) {
            throw IoErrors.of("measure", path, e);
        }
    }

    void resize(long size) {
        if (size > size()) {
            writeGuarded(size - 1, ByteBuffer.allocate(1), 0, 1);
            return;
        }
        try {
            channel.truncate(size);
        } catch (IOException e) {
            throw IoErrors.of("shorten", path, e);
        }
    }

    /** Writes zeros beyond the end and, if the file can be read, over zeros within it, which may be holes. */
    void allocate(long size) {
        long end = size();
        ByteBuffer block = ByteBuffer.allocate(ZERO_BYTES);
        for (long at = readable ? 0 : end; at < size; at += ZERO_BYTES) {
            int length = (int) Math.min(ZERO_BYTES, size - at);
            int kept = at < end ? readGuarded(at, block, 0, length) : 0;
            Arrays.fill(block.array(), kept, length, (byte) 0);
            writeGuarded(at, block, 0, length);
        }
    }

    void force() {
        try {
            channel.force(true);
        } catch (IOException e) {
            if (Files.isRegularFile(path)) {
                throw IoErrors.of("write", path, e);
            }
        }
    }

    /**
     * Waits for a lock on some bytes. The system keeps other processes out, and the JVM's own table of locks other
     * threads. A holder only reads and writes, so the wait needs no rank's progress.
     */
    FileLock lock(long position, long length, boolean shared) {
        boolean interrupted = false;
        try {
            for (long pause = 1000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
                FileLock lock = tryLock(position, length, shared);
                if (lock != null) {
                    return lock;
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(pause);
            }
        } finally {
            restore(interrupted);
        }
    }

    @Nullable
    FileLock tryLock(long position, long length, boolean shared) {
        try {
            return channel.tryLock(position, length, shared);
        } catch (OverlappingFileLockException heldInThisJvm) {
            return null;
        } catch (IOException e) {
            throw IoErrors.of("lock", path, e);
        }
    }

    boolean isLockedInThisJvm(long position) {
        try {
            FileLock lock = channel.tryLock(position, 1, true);
            if (lock != null) {
                lock.release();
            }
            return false;
        } catch (OverlappingFileLockException heldInThisJvm) {
            return true;
        } catch (IOException e) {
            throw IoErrors.of("lock", path, e);
        }
    }

    void unlock(FileLock lock) {
        try {
            lock.release();
        } catch (IOException e) {
            throw IoErrors.of("unlock", path, e);
        }
    }

    void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw IoErrors.of("close", path, e);
        }
    }

    private int finish(String action, Future<Integer> transfer) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return transfer.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException e) {
                    throw IoErrors.of(
                            action, path, e.getCause() instanceof IOException cause ? cause : new IOException(e));
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    private static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class CallingThread extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
