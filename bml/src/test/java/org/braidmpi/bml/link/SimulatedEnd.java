package org.braidmpi.bml.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.route.Backlog;
import org.braidmpi.bml.route.Loan;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;

/**
 * A rank with one link, on a clock of its own. It sends a series of ordered and of bulk messages, and checks that each
 * byte of the peer's arrives once, and the ordered ones in order.
 */
final class SimulatedEnd implements LinkHost, PartSink {
    private static final int ORDERED = Protocol.POINT_TO_POINT;
    private static final int BULK = Protocol.REMOTE_MEMORY;
    private static final int[] LENGTHS = {0, 13, 3000, 8, 5001, 700, 2048, 1};

    final List<SimulatedTransport> transports;
    final Link link;
    final Queue<byte[]> control = new ArrayDeque<>();
    final Queue<Runnable> timers = new ArrayDeque<>();
    final List<String> announced = new ArrayList<>();
    SimulatedEnd other;

    private final BlockPool blocks;
    private final Series[] outgoing = {new Series(ORDERED), new Series(BULK)};
    private final BitSet[][] arrived = new BitSet[2][LENGTHS.length];
    private int nextOrdered;
    private long nextOrderedByte;
    private int loansOut;
    private long now;

    SimulatedEnd(int rank, Random random, BlockPool blocks, Region scratch) {
        this.blocks = blocks;
        transports = List.of(
                new SimulatedTransport(this, 2, 2048, true, random, scratch),
                new SimulatedTransport(this, 1, 512, false, random, scratch));
        List<Transport> named = List.of(
                new Transport("wide", transports.get(0), new byte[0]),
                new Transport("narrow", transports.get(1), new byte[0]));
        link = new Link(
                1 - rank, rank == 0, named, this, new LogBudget(0, 1), new Link.Patience(60, 60), new Backlog());
    }

    private static byte byteAt(int kind, long message, long position) {
        return (byte) ((kind * 89 + message * 37 + position) % 251);
    }

    /** The messages of one kind. Each is lent, and overwritten as soon as it may be. */
    private final class Series {
        private final int kind;
        private int message;
        private Loan loan;

        Series(int kind) {
            this.kind = kind;
        }

        void step() {
            if (loan == null) {
                loan = lend();
            }
            Route route = link.route();
            Cursor data = loan.data();
            route.borrower().offer(message % 2 == 0 ? loan : null);
            int taken = kind == ORDERED
                    ? route.sendOrdered(kind, message, data.position(), 0, data, (int) data.remaining())
                    : route.sendBulk(kind, message, data.position(), 0, data, (int) data.remaining());
            route.borrower().offer(null);
            if (taken != Endpoint.REFUSED && data.remaining() == 0) {
                if (loan.isOut()) {
                    route.borrower().recall(loan);
                } else {
                    loan.returned();
                }
                loan = null;
                message++;
            }
        }

        private Loan lend() {
            byte[] bytes = new byte[LENGTHS[message]];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = byteAt(kind, message, i);
            }
            loansOut++;
            return new Loan(new Cursor().bindBytes(bytes, 0, bytes.length)) {
                @Override
                public void returned() {
                    loansOut--;
                    Arrays.fill(bytes, (byte) -1);
                }
            };
        }
    }

    /** All that this end could do next. */
    void addSteps(List<Runnable> steps) {
        for (Series series : outgoing) {
            if (series.message < LENGTHS.length) {
                steps.add(series::step);
            }
        }
        for (SimulatedTransport transport : transports) {
            transport.openWires().stream()
                    .filter(SimulatedTransport.Wire::hasIncoming)
                    .forEach(wire -> steps.add(wire::poll));
        }
        if (link.streams().busy) {
            steps.add(() -> link.streams().work());
        }
        if (!control.isEmpty()) {
            steps.add(() -> link.onControl(control.remove()));
        }
        if (!timers.isEmpty()) {
            steps.add(() -> timers.remove().run());
        }
        now += 20_000;
    }

    void assertAllArrived() {
        assertEquals(0, loansOut, "loans");
        for (BitSet[] ofKind : arrived) {
            for (int message = 0; message < LENGTHS.length; message++) {
                assertNotNull(ofKind[message]);
                assertEquals(Math.max(1, LENGTHS[message]), ofKind[message].cardinality(), "bytes of a message");
            }
        }
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        part(peer, kind, h0, h1, 0, data, offset, length);
    }

    @Override
    public PartSink partsFor(int kind) {
        return this;
    }

    @Override
    public boolean start(int peer, int kind, long h0, long h1, long h2) {
        return true;
    }

    @Override
    public Cursor place(int peer, int kind, long h0, long h1, int done, int length) {
        return null;
    }

    @Override
    public void part(int peer, int kind, long message, long position, int done, Region data, int offset, int length) {
        int from = (int) position + done;
        if (kind == ORDERED) {
            assertTrue(message == nextOrdered && from == nextOrderedByte, "out of order");
            boolean whole = from + length == LENGTHS[nextOrdered];
            nextOrderedByte = whole ? 0 : from + length;
            nextOrdered += whole ? 1 : 0;
        }
        BitSet[] ofKind = arrived[kind];
        BitSet seen = ofKind[(int) message] == null ? new BitSet() : ofKind[(int) message];
        ofKind[(int) message] = seen;
        assertTrue(seen.get(from, from + Math.max(1, length)).isEmpty(), "repeated");
        seen.set(from, from + Math.max(1, length));
        for (int i = 0; i < length; i++) {
            if (data.bytes().get(offset + i) != byteAt(kind, message, from + i)) {
                fail("a wrong byte");
            }
        }
    }

    @Override
    public BlockPool blocks() {
        return blocks;
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public void tell(int peer, byte[] message) {
        other.control.add(message);
    }

    @Override
    public void later(long millis, Runnable task) {
        timers.add(task);
    }

    @Override
    public void onBusy(Link busy) {}

    @Override
    public void announce(int peer, String what) {
        announced.add(what);
    }

    @Override
    public void giveUp(Link lost, Map<String, String> reasons) {
        fail("the link gave up: " + reasons);
    }

    @Override
    public String atThisRank(String reason) {
        return reason;
    }

    @Override
    public JobFailed brokenProtocol(int peer, String what) {
        return new JobFailed(what);
    }
}
