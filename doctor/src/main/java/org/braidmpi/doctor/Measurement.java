package org.braidmpi.doctor;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.braidmpi.Communicator;
import org.braidmpi.bml.Bml;
import org.jspecify.annotations.Nullable;

/**
 * What two ranks have found out about the way between them.
 *
 * @param reasons why each other transport is not used
 */
record Measurement(
        int from, int to, String transport, Map<String, String> reasons, double micros, double megabytesASecond) {
    private static final int LONG_BYTES = 1 << 20;
    private static final int BLOCKS = 5;
    private static final long BLOCK_NANOS = 20_000_000;

    /** Until the compiler has come, a rank measures Java and not the network. */
    static final long FIRST_WARM_UP_NANOS = 1_000_000_000;

    /** Both ranks call it. The result is that of the lower one. */
    static Measurement between(Communicator world, int other, Bml bml, long warmUpNanos) {
        ByteBuffer one = ByteBuffer.allocateDirect(Long.BYTES);
        ByteBuffer many = ByteBuffer.allocateDirect(LONG_BYTES);
        halfTripNanos(world, other, one, warmUpNanos / BLOCKS);
        double latency = halfTripNanos(world, other, one, BLOCK_NANOS);
        double bandwidth = 1e3 * LONG_BYTES / halfTripNanos(world, other, many, BLOCK_NANOS + warmUpNanos / 4 / BLOCKS);
        return new Measurement(
                world.rank(),
                other,
                String.valueOf(bml.transportTo(other)),
                bml.reasonsAgainst(other),
                latency / 1e3,
                bandwidth);
    }

    /** The best of some blocks of ping-pong. The first byte says whether more follow. */
    private static double halfTripNanos(Communicator world, int other, ByteBuffer data, long blockNanos) {
        double best = Double.MAX_VALUE;
        for (int block = 0; block < BLOCKS; block++) {
            long start = System.nanoTime();
            int trips = 0;
            do {
                if (world.rank() < other) {
                    world.send(data.put(0, (byte) (System.nanoTime() - start < blockNanos ? 1 : 0)), other);
                    world.receiveInto(data, other);
                } else {
                    world.receiveInto(data, other);
                    world.send(data, other);
                }
                trips++;
            } while (data.get(0) != 0);
            best = Math.min(best, (System.nanoTime() - start) / 2.0 / trips);
        }
        return best;
    }

    /** Null if the pair uses what its hosts have. */
    @Nullable
    String fault(List<String> wanted) {
        if (wanted.isEmpty() || wanted.stream().anyMatch(transport::startsWith)) {
            return null;
        }
        return "they use " + transport + ", and not "
                + wanted.stream()
                        .map(name -> name + ": " + reasons.getOrDefault(name, "it has failed"))
                        .collect(Collectors.joining("; nor "));
    }
}
