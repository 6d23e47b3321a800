package org.braidmpi.rte.report;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * Packs a batch of events into about ten bytes each: every field is a variable-length number, and a time is the
 * difference from the one before. An instance writes one batch at a time.
 */
public final class TraceEventCodec {
    private static final int LONGEST_EVENT = 8 * 10;

    private final Map<String, Integer> names = new LinkedHashMap<>();
    private byte[] packed = new byte[1 << 12];
    private int length;
    private long time;

    /** {@code dropped} counts from the start of the job; {@code tracks} are the names of the rank's threads. */
    public record Batch(long dropped, List<String> tracks, List<String> names, byte[] packed) {
        public static Batch decode(byte[] body) {
            FieldReader in = new FieldReader(body);
            return new Batch(in.longInteger(), in.texts(), in.texts(), in.bytes());
        }

        /** The event is valid during the call only. */
        public void forEach(Consumer<TraceEvent> reader) {
            TraceEvent event = new TraceEvent();
            for (ByteBuffer in = ByteBuffer.wrap(packed); in.hasRemaining(); reader.accept(event)) {
                event.kind = (int) take(in);
                event.track = (int) take(in);
                event.call = event.kind == TraceEvent.CALL || event.kind == TraceEvent.UNFINISHED
                        ? names.get((int) take(in))
                        : "";
                event.time += take(in);
                event.extent = take(in);
                event.bytes = take(in);
                event.peer = (int) take(in);
                event.tag = (int) take(in);
            }
        }

        private static long take(ByteBuffer in) {
            long folded = 0;
            for (int shift = 0, next = -1; next < 0; shift += 7) {
                next = in.get();
                folded |= (next & 0x7fL) << shift;
            }
            return (folded >>> 1) ^ -(folded & 1);
        }
    }

    public void add(TraceEvent event, long clockOffset) {
        if (length + LONGEST_EVENT > packed.length) {
            packed = Arrays.copyOf(packed, 2 * packed.length);
        }
        put(event.kind);
        put(event.track);
        if (event.kind == TraceEvent.CALL || event.kind == TraceEvent.UNFINISHED) {
            put(numberOf(event.call));
        }
        put(event.time + clockOffset - time);
        time = event.time + clockOffset;
        put(event.extent);
        put(event.bytes);
        put(event.peer);
        put(event.tag);
    }

    /** Returns the body of a report, and starts the next batch. */
    public byte[] finish(long dropped, List<String> tracks) {
        FieldWriter out = new FieldWriter().longInteger(dropped).texts(tracks).texts(names.keySet());
        out.bytes(Arrays.copyOf(packed, length));
        length = 0;
        time = 0;
        return out.toBytes();
    }

    private int numberOf(String name) {
        Integer number = names.get(name);
        if (number == null) {
            number = names.size();
            names.put(name, number);
        }
        return number;
    }

    private void put(long value) {
        long folded = (value << 1) ^ (value >> 63);
        for (; (folded & ~0x7fL) != 0; folded >>>= 7) {
            packed[length++] = (byte) (folded | 0x80);
        }
        packed[length++] = (byte) folded;
    }
}
