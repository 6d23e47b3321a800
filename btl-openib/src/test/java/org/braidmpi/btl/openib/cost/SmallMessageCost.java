package org.braidmpi.btl.openib.cost;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.SteppedJob;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A benchmark of what the transport's Java code costs for one message of 8 bytes, sender and receiver together: a
 * ping-pong between two ranks on one thread, over a device that does next to nothing.
 */
final class SmallMessageCost implements AutoCloseable {
    /** Each figure is for one message. */
    record Cost(double nanos, double allocatedBytes, double sendPosts, double receivePosts, double fruitfulPolls) {}

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final DoNothingDevice[] devices = new DoNothingDevice[2];
    private final long[][] words = new long[2][1];
    private final Cursor[] cursors = {new Cursor(), new Cursor()};
    private final Endpoint[] endpoints = new Endpoint[2];
    private final SteppedJob job;

    SmallMessageCost() throws Unavailable {
        Fabric fabric = new Fabric(Card.infiniBand());
        Arrays.setAll(devices, rank -> new DoNothingDevice(fabric.host(rank)));
        job = new SteppedJob(2, Settings.DEFAULTS, Fabric.provider(rank -> devices[rank].verbs()), Seed.VALUE);
        devices[0].linkTo(devices[1]);
        devices[1].linkTo(devices[0]);
        job.connect(0, 1);
        for (int rank = 0; rank < 2; rank++) {
            endpoints[rank] = job.rank(rank).endpoint(1 - rank);
            job.rank(rank).receiveInto(cursors[rank].bindBytes(words[rank], 0, Long.BYTES));
        }
    }

    Cost measure(int messages) {
        for (DoNothingDevice device : devices) {
            device.sendPosts = device.receivePosts = device.fruitfulPolls = 0;
        }
        long allocated = threads.getCurrentThreadAllocatedBytes();
        long start = System.nanoTime();
        for (int message = 1; message <= messages; message++) {
            pass(message & 1, message);
        }
        double nanos = System.nanoTime() - start;
        double bytes = threads.getCurrentThreadAllocatedBytes() - allocated;
        return new Cost(
                nanos / messages,
                bytes / messages,
                (double) (devices[0].sendPosts + devices[1].sendPosts) / messages,
                (double) (devices[0].receivePosts + devices[1].receivePosts) / messages,
                (double) (devices[0].fruitfulPolls + devices[1].fruitfulPolls) / messages);
    }

    private void pass(int from, long value) {
        words[from][0] = value;
        cursors[from].seek(0);
        int taken = endpoints[from].send(1, value, 0, 0, cursors[from], Long.BYTES);
        endpoints[1 - from].poll();
        if (taken != Long.BYTES || words[1 - from][0] != value) {
            throw new AssertionError("message " + value + " did not arrive");
        }
    }

    @AfterEach
    @Override
    public void close() {
        job.close();
    }

    /** Runs only when named, as in {@code -Dtest=SmallMessageCost}. {@code -DargLine=} turns the best compiler on. */
    @Test
    void report() {
        List<Cost> rounds = new ArrayList<>();
        for (int round = 0; round < 30; round++) {
            rounds.add(measure(1_000_000));
        }
        List<Cost> warm = new ArrayList<>(rounds.subList(9, rounds.size()));
        warm.sort(Comparator.comparingDouble(Cost::nanos));
        Cost median = warm.get(warm.size() / 2);
        System.out.printf(
                "%.0f ns a message (median of %d rounds; %.0f to %.0f)%n"
                        + "%.3f bytes allocated, %.3f sends posted, %.3f chains of receives posted, %.3f polls%n",
                median.nanos,
                warm.size(),
                warm.get(0).nanos,
                warm.get(warm.size() - 1).nanos,
                median.allocatedBytes,
                median.sendPosts,
                median.receivePosts,
                median.fruitfulPolls);
    }
}
