package org.braidmpi.osc;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/**
 * What a member tells the others about its part of a new window.
 *
 * @param inOtherOrder whether the part is a ByteBuffer on which arithmetic would be ambiguous
 * @param segment the shared segment in which the part lies from {@code offset} on, or empty
 * @param lockSegment from rank 0, the segment for the locks of all parts, or empty
 */
record PartDescription(
        Flavor flavor,
        int area,
        long size,
        long unit,
        boolean inOtherOrder,
        String segment,
        int offset,
        String lockSegment) {
    private static final int FIXED_BYTES = 64;
    private static final byte FINE = 0;
    private static final byte FAILED = 1;

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(FIXED_BYTES + 3 * (segment.length() + lockSegment.length()));
        out.put(FINE)
                .put((byte) flavor.ordinal())
                .putInt(area)
                .putLong(size)
                .putLong(unit)
                .put((byte) (inOtherOrder ? 1 : 0));
        putText(out, segment).putInt(offset);
        putText(out, lockSegment);
        return Arrays.copyOf(out.array(), out.position());
    }

    /** What a member sends in place of anything else when it cannot go on. */
    static byte[] encode(MpiError failure) {
        ByteBuffer out =
                ByteBuffer.allocate(FIXED_BYTES + 3 * failure.getMessage().length());
        putText(out.put(FAILED).putInt(failure.errorClass().ordinal()), failure.getMessage());
        return Arrays.copyOf(out.array(), out.position());
    }

    /** The second thing that a member tells: whether it has mapped all that direct locks and atomics need. */
    static byte[] encodeVote(boolean direct) {
        return new byte[] {FINE, (byte) (direct ? 1 : 0)};
    }

    static PartDescription decode(int rank, byte[] bytes) {
        ByteBuffer in = open(rank, bytes);
        Flavor flavor = Flavor.values()[in.get()];
        return new PartDescription(
                flavor, in.getInt(), in.getLong(), in.getLong(), in.get() != 0, getText(in), in.getInt(), getText(in));
    }

    static boolean decodeVote(int rank, byte[] bytes) {
        return open(rank, bytes).get() != 0;
    }

    private static ByteBuffer open(int rank, byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (in.get() == FAILED) {
            throw new MpiError(ErrorClass.values()[in.getInt()], "at rank " + rank + ", " + getText(in));
        }
        return in;
    }

    private static ByteBuffer putText(ByteBuffer out, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return out.putInt(bytes.length).put(bytes);
    }

    private static String getText(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
