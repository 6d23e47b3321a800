package org.braidmpi.runtime.recording;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.MessageLog;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.rte.bootstrap.ReportLine;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.braidmpi.rte.report.TraceEvent;
import org.braidmpi.runtime.comm.CallObserver;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RankPart;
import org.jspecify.annotations.Nullable;

/**
 * Times a rank's calls and notes their messages, for the {@link StatsCollector} and the {@link Tracer}. It runs in the
 * lock.
 */
public final class Recorder implements RankPart, CallObserver, MessageLog.Reader, Collectives.Listener {
    /** Further threads share tracks, so that a program that keeps starting threads does not fill the memory. */
    private static final int NAMED_TRACKS = 64;

    private final Rank rank;
    private final ReportLine line;
    private final List<CallingThread> callers = new CopyOnWriteArrayList<>();
    private final @Nullable StatsCollector stats;
    private @Nullable Tracer tracer;
    private CallingThread latest;
    private boolean recording;

    private Recorder(Rank rank, ReportLine line) {
        this.rank = rank;
        this.line = line;
        stats = rank.settings().get(DiagnosisSettings.STATS) ? new StatsCollector(rank) : null;
        latest = findCaller(Thread.currentThread());
    }

    /** In Init, at every rank. It only warns if nobody would take the records. */
    public static void start(Rank rank, @Nullable ReportLine line) {
        if (rank.isChecked()) {
            throw new MpiError(ErrorClass.ARG, "mpi_check cannot be combined with mpi_stats or mpi_trace");
        }
        if (line == null) {
            if (rank.layout().rank() == 0) {
                rank.peers().warn("mpi_stats and mpi_trace are ignored, as Braid's mpirun did not start this job");
            }
            return;
        }
        Recorder recorder = rank.add(new Recorder(rank, line));
        rank.observe(recorder);
        rank.pml().log(recorder);
        rank.collectiveEngine().setListener(recorder);
        recorder.start();
    }

    private void start() {
        if (!rank.settings().get(DiagnosisSettings.TRACE).isEmpty()) {
            tracer = new Tracer(rank, line, callers);
            tracer.start(JobClock.offset(rank));
        }
        if (stats != null) {
            stats.start();
        }
        recording = true;
    }

    /** A call that a callback makes counts as part of the call around it. */
    @Override
    public void enter(String call) {
        CallingThread caller = caller();
        if (caller.depth++ == 0) {
            caller.bytes = 0;
            caller.peer = CallingThread.NONE;
            caller.tag = CallingThread.NONE;
            caller.accessedBefore = rank.accessedBytes();
            caller.start = System.nanoTime();
            caller.call = call;
        }
    }

    @Override
    public void leave() {
        CallingThread caller = caller();
        if (--caller.depth == 0) {
            endCall(caller);
        }
    }

    private void endCall(CallingThread caller) {
        String call = caller.call;
        caller.call = null;
        if (call == null || !recording) {
            return;
        }
        long nanos = System.nanoTime() - caller.start;
        caller.bytes += takeAccessed(caller);
        if (stats != null) {
            stats.add(call, nanos, caller.bytes);
        }
        if (tracer != null) {
            tracer.add(TraceEvent.CALL, caller, call, caller.start, nanos, caller.bytes);
        }
    }

    /** What other threads accessed while this one waited is theirs, and they have ended their calls since. */
    private long takeAccessed(CallingThread caller) {
        long accessed = rank.accessedBytes() - caller.accessedBefore;
        for (int i = 0; accessed != 0 && i < callers.size(); i++) {
            callers.get(i).accessedBefore += accessed;
        }
        return accessed;
    }

    /** At the end of Finalize, which is still the present call. */
    @Override
    public void afterLastMessage() {
        endCall(caller());
        recording = false;
        if (stats != null) {
            line.report(ReportTopic.STATS, stats.result().encode());
        }
        if (tracer != null) {
            tracer.finish();
        }
    }

    /** The messages inside collectives are left out. */
    @Override
    public boolean follows(long context) {
        return (context & (Rank.CONTEXT_STEP - 1)) == 0;
    }

    @Override
    public void onSend(SendRequest send, long number) {
        onMessage(
                TraceEvent.SEND,
                send.peer(),
                (int) MatchKey.tag(send.key()),
                send.data().length(),
                number);
    }

    @Override
    public void onReceive(RecvRequest receive, long number) {
        onMessage(TraceEvent.RECEIVE, receive.peer(), receive.tag(), receive.bytes(), number);
    }

    private void onMessage(int kind, int peer, int tag, long bytes, long number) {
        CallingThread caller = caller();
        caller.bytes += bytes;
        if (peer < rank.layout().size()) {
            caller.peer = peer;
            caller.tag = tag;
            if (tracer != null && recording) {
                tracer.add(kind, caller, "", System.nanoTime(), number, bytes);
            }
        }
    }

    @Override
    public void onCall(Call call, long context, long tag) {
        caller().bytes += Math.max(call.send().totalBytes(), call.receive().totalBytes());
    }

    @SuppressWarnings("ReferenceEquality")
    private CallingThread caller() {
        Thread thread = Thread.currentThread();
        if (latest.thread != thread) {
            latest = findCaller(thread);
        }
        return latest;
    }

    private CallingThread findCaller(Thread thread) {
        CallingThread spare = null;
        for (int track = 0; track < callers.size(); track++) {
            CallingThread caller = callers.get(track);
            if (caller.thread.equals(thread)) {
                return caller;
            } else if (spare == null && track >= NAMED_TRACKS && caller.depth == 0) {
                spare = caller;
            }
        }
        if (spare == null) {
            int track = callers.size();
            spare = new CallingThread(track, track < NAMED_TRACKS ? thread.getName() : "other threads", thread);
            callers.add(spare);
        }
        spare.thread = thread;
        return spare;
    }
}
