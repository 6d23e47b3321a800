package org.braidmpi.runtime.objects;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Serialization;
import org.jspecify.annotations.Nullable;

/**
 * The frames of one serialized object. Each has a header of three ints: a magic number, whether more follow, and the
 * stream's id.
 */
final class Frames {
    static final int HEADER = 3 * Integer.BYTES;

    /** The default eager limit, so that an object of one frame is sent as a short message is. */
    static final int LARGEST = 64 << 10;

    private static final int MAGIC = 0x4272644f;
    private static final int STATE_AT = 4;
    private static final int ID_AT = 8;
    private static final int MORE = 0;
    private static final int LAST = 1;
    private static final int FAILED = 2;

    private Frames() {}

    interface Sink {
        void send(byte[] frame, int length, boolean first);
    }

    interface Source {
        /** The next frame, from index 0 to its limit. */
        ByteBuffer next(int streamId);
    }

    /**
     * Serializes into frames. If that fails, the readers are told, unless nothing has been sent and {@code awaited} is
     * false.
     */
    static void write(@Nullable Object value, int streamId, Sink sink, boolean awaited) {
        Writer writer = new Writer(streamId, sink);
        try {
            Serialization.write("object", value, writer);
        } catch (JobFailed e) {
            throw e;
        } catch (MpiError e) {
            if (awaited || !writer.first) {
                writer.emit(FAILED);
            }
            throw e;
        }
        writer.emit(LAST);
    }

    /** Deserializes. It takes all the frames even if it fails, so that the writer can go on. */
    static @Nullable Object read(int sender, ByteBuffer first, Source rest) {
        String what = "the object from rank " + sender;
        if (first.limit() < HEADER || first.getInt(0) != MAGIC) {
            throw notAnObject(sender);
        }
        Reader reader = new Reader(first, rest);
        try {
            return Serialization.read(what, reader);
        } finally {
            reader.drain();
        }
    }

    static MpiError notAnObject(int sender) {
        return new MpiError(
                ErrorClass.TYPE,
                "the message from rank " + sender + " is not an object: it was not sent by sendObject");
    }

    private static final class Writer extends OutputStream {
        private final int streamId;
        private final Sink sink;
        private byte[] frame = new byte[256];
        private int length = HEADER;
        private boolean first = true;

        Writer(int streamId, Sink sink) {
            this.streamId = streamId;
            this.sink = sink;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int count) {
            for (int done = 0; done < count; ) {
                if (length == LARGEST) {
                    emit(MORE);
                } else if (length == frame.length) {
                    frame = Arrays.copyOf(frame, 4 * length);
                }
                int step = Math.min(count - done, frame.length - length);
                System.arraycopy(bytes, offset + done, frame, length, step);
                length += step;
                done += step;
            }
        }

        void emit(int state) {
            ByteBuffer.wrap(frame).putInt(MAGIC).putInt(state).putInt(streamId);
            sink.send(frame, state == FAILED ? HEADER : length, first);
            first = false;
            length = HEADER;
        }
    }

    private static final class Reader extends InputStream {
        private final Source source;
        private ByteBuffer frame;

        Reader(ByteBuffer first, Source source) {
            this.frame = first.position(HEADER);
            this.source = source;
        }

        @Override
        public int read() throws IOException {
            return fill() ? frame.get() & 0xff : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int count) throws IOException {
            if (count > 0 && !fill()) {
                return -1;
            }
            int step = Math.min(count, frame.remaining());
            frame.get(bytes, offset, step);
            return step;
        }

        private boolean fill() throws IOException {
            if (!frame.hasRemaining()) {
                advance();
            }
            if (frame.getInt(STATE_AT) == FAILED) {
                throw new IOException("its sender could not serialize it");
            }
            return frame.hasRemaining();
        }

        private void advance() {
            if (frame.getInt(STATE_AT) == MORE) {
                frame = source.next(frame.getInt(ID_AT)).position(HEADER);
            }
        }

        void drain() {
            while (frame.getInt(STATE_AT) == MORE) {
                advance();
            }
        }
    }
}
