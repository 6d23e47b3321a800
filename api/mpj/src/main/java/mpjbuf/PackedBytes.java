package mpjbuf;

import java.util.Arrays;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.GrowingBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The inside of a {@link Buffer}; not for programs. MPJ Express ignores the position that Pack and Unpack are given,
 * and goes on where the last call ended. Its programs often pass 0, so here 0 means that too, for as long as it can.
 */
public final class PackedBytes implements GrowingBuffer {

    private byte[] bytes = new byte[0];
    private int size;
    private int readPosition;
    private boolean beingPacked;

    PackedBytes() {}

    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    /** Makes room for {@code length} bytes, which become the last, and returns where they start. */
    public int claim(int position, int length) {
        int start = position == 0 && beingPacked ? size : position;
        if (start < 0 || start > size || length > LONGEST - start) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "position is " + position + ", but outbuf holds " + size + " bytes, and " + length
                            + " more must follow without a gap and end below 2 GiB");
        }
        resize(start + length);
        beingPacked = true;
        return start;
    }

    /** Where a read that is given this position starts. */
    public int readStart(int position) {
        beingPacked = false;
        return position == 0 && readPosition < size ? readPosition : position;
    }

    public void setReadPosition(int position) {
        readPosition = position;
    }

    public void rewind() {
        readPosition = 0;
        beingPacked = false;
    }

    public void clear() {
        rewind();
        size = 0;
    }

    public void resize(int newSize) {
        if (newSize > bytes.length) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(LONGEST, Math.max(newSize, 2L * bytes.length)));
        }
        size = newSize;
    }

    void release() {
        clear();
        bytes = new byte[0];
    }

    @Override
    public byte @Nullable [] grow(long length) {
        if (length > LONGEST) {
            return null;
        }
        clear();
        resize((int) length);
        return bytes;
    }
}
