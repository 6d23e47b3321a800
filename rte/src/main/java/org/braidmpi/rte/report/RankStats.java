package org.braidmpi.rte.report;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * What one rank did between Init and the end of Finalize.
 *
 * @param waits nanoseconds by the rank that was waited for, or {@link #ANY_RANK}
 */
public record RankStats(long nanos, Map<String, Calls> calls, Map<Integer, Long> waits) {
    public static final int ANY_RANK = -1;

    /** All calls of one method. */
    public static final class Calls {
        private static final int DIGITS = 2;

        private final Histogram times = new Histogram(DIGITS);
        private long nanos;
        private long bytes;

        public void add(long callNanos, long callBytes) {
            times.recordValue(Math.max(0, callNanos));
            nanos += callNanos;
            bytes += callBytes;
        }

        public void add(Calls more) {
            times.add(more.times);
            nanos += more.nanos;
            bytes += more.bytes;
        }

        /** In nanoseconds. */
        public Histogram times() {
            return times;
        }

        public long nanos() {
            return nanos;
        }

        public long bytes() {
            return bytes;
        }
    }

    public long nanosInMpi() {
        return calls.values().stream().mapToLong(Calls::nanos).sum();
    }

    public byte[] encode() {
        FieldWriter out = new FieldWriter().longInteger(nanos).integer(calls.size());
        calls.forEach((name, of) -> {
            ByteBuffer times = ByteBuffer.allocate(of.times.getNeededByteBufferCapacity());
            int length = of.times.encodeIntoByteBuffer(times);
            out.text(name).longInteger(of.nanos).longInteger(of.bytes).bytes(Arrays.copyOf(times.array(), length));
        });
        waits.forEach((peer, waited) -> out.integer(peer).longInteger(waited));
        return out.toBytes();
    }

    public static RankStats decode(byte[] body) {
        FieldReader in = new FieldReader(body);
        RankStats stats = new RankStats(in.longInteger(), new HashMap<>(), new HashMap<>());
        for (int left = in.integer(); left > 0; left--) {
            Calls of = new Calls();
            stats.calls.put(in.text(), of);
            of.nanos = in.longInteger();
            of.bytes = in.longInteger();
            of.times.add(Histogram.decodeFromByteBuffer(ByteBuffer.wrap(in.bytes()), 0));
        }
        while (in.hasMore()) {
            stats.waits.put(in.integer(), in.longInteger());
        }
        return stats;
    }
}
