package mpjbuf;

import org.jspecify.annotations.Nullable;

/** Makes the argument of {@link Buffer#Buffer(RawBuffer, int, int)}. */
public abstract class BufferFactory {
    public BufferFactory() {}

    /** Room for so many bytes. */
    public static RawBuffer create(int size) {
        if (size < 0) {
            throw new IllegalArgumentException("size is " + size + ", but must not be negative");
        }
        return new Room(size);
    }

    /** The same as {@link RawBuffer#free}. */
    public static void destroy(@Nullable RawBuffer buffer) {
        if (buffer != null) {
            buffer.free();
        }
    }

    private record Room(int size) implements RawBuffer {
        @Override
        public int getCapacity() {
            return size;
        }

        @Override
        public void free() {}
    }
}
