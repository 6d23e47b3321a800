package org.braidmpi.runtime.recording;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.InsufficientCapacityException;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.ReportLine;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.braidmpi.rte.report.TraceEvent;
import org.braidmpi.rte.report.TraceEventCodec;
import org.braidmpi.runtime.comm.Rank;

/**
 * Takes events from the calling threads through a Disruptor ring, and sends them to mpirun from a thread of its own, so
 * that they outlive the rank. A call never waits for it: an event that finds the ring full is dropped.
 */
final class Tracer {
    private static final long PAUSE_NANOS = 10_000_000;
    private static final int LARGEST_BATCH = 8192;

    private final ReportLine line;
    private final List<CallingThread> callers;
    private final RingBuffer<TraceEvent> ring;
    private final Sequence taken = new Sequence();
    private final AtomicLong dropped = new AtomicLong();
    private final TraceEventCodec codec = new TraceEventCodec();
    private long allowance;
    private long clockOffset;
    private long droppedSaid;
    private long unfinishedSaid;
    private boolean finished;

    Tracer(Rank rank, ReportLine line, List<CallingThread> callers) {
        Settings settings = rank.settings();
        this.line = line;
        this.callers = callers;
        allowance = Math.max(
                1, settings.get(DiagnosisSettings.TRACE_LIMIT) / rank.layout().size());
        int wanted = (int) Math.min(settings.get(DiagnosisSettings.TRACE_BUFFER), allowance);
        // The lock makes all callers one producer. Nobody waits on the ring, and this strategy signals nothing.
        ring = RingBuffer.createSingleProducer(
                TraceEvent::new, Integer.highestOneBit(2 * wanted - 1), new BusySpinWaitStrategy());
        ring.addGatingSequences(taken);
    }

    void start(long offset) {
        clockOffset = offset;
        Thread sender = new Thread(this::keepSending, "braid-trace");
        sender.setDaemon(true);
        sender.start();
    }

    /** Inside the rank's lock. */
    void add(int kind, CallingThread caller, String call, long time, long extent, long bytes) {
        long sequence = allowance > 0 ? claim() : -1;
        if (sequence < 0) {
            dropped.setRelease(dropped.getPlain() + 1);
            return;
        }
        allowance--;
        TraceEvent event = ring.get(sequence);
        event.kind = kind;
        event.track = caller.track;
        event.call = call;
        event.time = time;
        event.extent = extent;
        event.bytes = bytes;
        event.peer = caller.peer;
        event.tag = caller.tag;
        ring.publish(sequence);
    }

    /** Not by {@code next}, which under -ea asserts that the producer is always the same thread. */
    private long claim() {
        try {
            return ring.hasAvailableCapacity(1) ? ring.tryNext() : -1;
        } catch (InsufficientCapacityException e) {
            return -1;
        }
    }

    synchronized void finish() {
        sendAll();
        finished = true;
    }

    private void keepSending() {
        while (sendAll()) {
            Thread.interrupted();
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    /** Returns false once the rank has finished. */
    private synchronized boolean sendAll() {
        if (finished) {
            return false;
        }
        long last = ring.getCursor();
        do {
            sendBatch(Math.min(last, taken.get() + LARGEST_BATCH));
        } while (taken.get() < last);
        return true;
    }

    private void sendBatch(long last) {
        boolean news = last > taken.get() || dropped.get() != droppedSaid;
        for (long sequence = taken.get() + 1; sequence <= last; sequence++) {
            codec.add(ring.get(sequence), clockOffset);
        }
        taken.set(last);
        // Only now, so that no call is in the batch both as ended and as unfinished.
        List<String> tracks = new ArrayList<>();
        long unfinished = addUnfinished(tracks);
        droppedSaid = dropped.get();
        byte[] batch = codec.finish(droppedSaid, tracks);
        if (news || unfinished != unfinishedSaid) {
            unfinishedSaid = unfinished;
            line.report(ReportTopic.TRACE, batch);
        }
    }

    /** Returns a number that changes with the set of those calls. */
    private long addUnfinished(List<String> tracks) {
        long starts = 0;
        for (CallingThread caller : callers) {
            tracks.add(caller.name);
            String call = caller.call;
            if (call != null) {
                TraceEvent event = new TraceEvent();
                event.kind = TraceEvent.UNFINISHED;
                event.track = caller.track;
                event.call = call;
                event.time = caller.start;
                codec.add(event, clockOffset);
                starts += event.time;
            }
        }
        return starts;
    }
}
