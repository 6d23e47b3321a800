package org.braidmpi.launcher.agent;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The standard streams of one srun, which all agents of a job share. srun gives its input to every task, so each line
 * says whom it is for. It breaks long lines of output, so those are cut into marked pieces first.
 */
public final class SharedStreams {
    public static final String PIECE = "<+>";
    public static final String LAST_PIECE = "<.>";

    /** In place of a line, it ends an agent's input. */
    public static final String END = "<end>";

    /** Slurm passes on lines of up to 1024 bytes whole. */
    private static final int PIECE_BYTES = 900;

    private SharedStreams() {}

    /** What starts a line for the task with this number. */
    public static String addressOf(String task) {
        return "<" + task + ">";
    }

    /** The lines that are for this task. */
    static InputStream input(InputStream all, String task) {
        BufferedReader lines = new BufferedReader(new InputStreamReader(all, StandardCharsets.UTF_8));
        String address = addressOf(task);
        return new LineStream() {
            @Override
            protected @Nullable String nextLine() throws IOException {
                for (String line; (line = lines.readLine()) != null && !line.equals(address + END); ) {
                    if (line.startsWith(address)) {
                        return line.substring(address.length());
                    }
                }
                return null;
            }
        };
    }

    static OutputStream output(OutputStream all) {
        return new LineSink() {
            @Override
            protected void onLine(String line) throws IOException {
                for (int from = 0; from < line.length(); from += PIECE_BYTES) {
                    int to = Math.min(line.length(), from + PIECE_BYTES);
                    String piece = (to < line.length() ? PIECE : LAST_PIECE) + line.substring(from, to) + "\n";
                    all.write(piece.getBytes(StandardCharsets.UTF_8));
                }
            }
        };
    }

    /** A stream that is made of lines. */
    public abstract static class LineStream extends InputStream {
        private ByteArrayInputStream line = new ByteArrayInputStream(new byte[0]);

        /** Null at the end. */
        protected abstract @Nullable String nextLine() throws IOException;

        @Override
        public final int read(byte[] into, int offset, int length) throws IOException {
            String next = line.available() == 0 ? nextLine() : null;
            if (next != null) {
                line = new ByteArrayInputStream((next + "\n").getBytes(StandardCharsets.UTF_8));
            }
            return line.read(into, offset, length);
        }

        @Override
        public final int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }
    }

    /** A stream that is taken line by line. */
    public abstract static class LineSink extends OutputStream {
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();

        protected abstract void onLine(String text) throws IOException;

        @Override
        public final void write(byte[] bytes, int offset, int length) throws IOException {
            int start = offset;
            for (int i = offset; i < offset + length; i++) {
                if (bytes[i] == '\n') {
                    line.write(bytes, start, i - start);
                    onLine(line.toString(StandardCharsets.UTF_8));
                    line.reset();
                    start = i + 1;
                }
            }
            line.write(bytes, start, offset + length - start);
        }

        @Override
        public final void write(int one) throws IOException {
            write(new byte[] {(byte) one}, 0, 1);
        }
    }
}
