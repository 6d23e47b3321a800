package org.braidmpi.datatype.shm;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The file of a segment. Nothing here creates it: if somebody removed it, a new one of that name would not be the
 * memory that others have mapped.
 */
final class SegmentFile {
    private static final int FILL_BYTES = 64 << 10;

    private final Path path;

    private interface Work<T> {
        T on(FileChannel channel) throws IOException;
    }

    SegmentFile(Path path) {
        this.path = path;
    }

    /** Writes so many zeros, because a sparse file on a full disk would give SIGBUS at the first touch. */
    void reserve(int bytes) throws IOException {
        run(new Reserving(bytes));
    }

    /** Gives the memory back, whoever has mapped it. No rank may be using it. */
    void empty(int bytes) throws IOException {
        // The length is restored so that even a stray access finds zeros, and no signal.
        run(channel -> channel.truncate(0).write(ByteBuffer.allocate(1), bytes - 1L));
    }

    ByteBuffer map() throws IOException {
        return run(new Mapping());
    }

    /** An interrupt closes a file channel, so this holds it back and starts again. */
    private <T> T run(Work<T> work) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                interrupted |= Thread.interrupted();
                try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                    return work.on(channel);
                } catch (ClosedByInterruptException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Not a lambda, as Init runs it. */
    private static final class Mapping implements Work<ByteBuffer> {
        @Override
        public ByteBuffer on(FileChannel channel) throws IOException {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
        }
    }

    /** After an interrupt it goes on where it was, so that frequent ones cannot keep it from ending. */
    private static final class Reserving implements Work<Integer> {
        private final int bytes;
        private int written;

        Reserving(int bytes) {
            this.bytes = bytes;
        }

        @Override
        public Integer on(FileChannel channel) throws IOException {
            ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, FILL_BYTES));
            while (written < bytes) {
                written += channel.write(zeros.clear().limit(Math.min(bytes - written, FILL_BYTES)), written);
            }
            return written;
        }
    }
}
