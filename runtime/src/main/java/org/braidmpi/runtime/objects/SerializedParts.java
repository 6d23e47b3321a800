package org.braidmpi.runtime.objects;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** A serialized stream as a list of arrays, so that it may exceed 2 GiB and is never copied to grow. */
public final class SerializedParts extends OutputStream {
    /** Every part but the last has this length. */
    static final int PART_BYTES = 1 << 20;

    private final List<Object> full = new ArrayList<>();
    private byte[] last = new byte[256];
    private int length;
    private final long mostHeld;
    private final Consumer<byte[]> overflow;
    private long overflowed;

    public SerializedParts() {
        this(Long.MAX_VALUE, part -> {});
    }

    /** Once the stream is longer than {@code mostHeld}, every full part goes to {@code overflow} and is not kept. */
    SerializedParts(long mostHeld, Consumer<byte[]> overflow) {
        this.mostHeld = mostHeld;
        this.overflow = overflow;
    }

    public static InputStream read(List<Object> parts) {
        return new SequenceInputStream(Collections.enumeration(parts.stream()
                .map(part -> new ByteArrayInputStream((byte[]) part))
                .toList()));
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        for (int done = 0; done < count; ) {
            if (length == PART_BYTES) {
                full.add(last);
                last = new byte[PART_BYTES];
                length = 0;
                if (size() > mostHeld) {
                    full.forEach(part -> overflow.accept((byte[]) part));
                    overflowed += full.size();
                    full.clear();
                }
            } else if (length == last.length) {
                last = Arrays.copyOf(last, 4 * length);
            }
            int step = Math.min(count - done, last.length - length);
            System.arraycopy(bytes, offset + done, last, length, step);
            length += step;
            done += step;
        }
    }

    long size() {
        return (overflowed + full.size()) * PART_BYTES + length;
    }

    /** Ends the stream. */
    public List<Object> parts() {
        full.add(Arrays.copyOf(last, length));
        return full;
    }
}
