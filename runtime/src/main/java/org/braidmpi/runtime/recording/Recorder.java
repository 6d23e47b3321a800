package org.braidmpi.runtime.recording;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.core.bootstrap.ReportLine;
import org.braidmpi.core.bootstrap.Topic;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.MessageLog;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.diagnosis.DiagnosisSettings;
import org.jspecify.annotations.Nullable;

/** Times a rank's calls and notes their messages, for the {@link Tally} and the {@link Tracer}. It runs in the gate. */
public final class Recorder implements MessageLog.Reader, Collectives.Listener {
    /** Further threads share lanes, so that a program that keeps starting threads does not fill the memory. */
    private static final int NAMED_LANES = 64;

    private final Rank rank;
    private final ReportLine line;
    private final List<Caller> callers = new CopyOnWriteArrayList<>();
    private final @Nullable Tally tally;
    private @Nullable Tracer tracer;
    private Caller latest;
    private boolean recording;

    private Recorder(Rank rank, ReportLine line) {
        this.rank = rank;
        this.line = line;
        tally = rank.bml().settings().get(DiagnosisSettings.STATS) ? new Tally(rank) : null;
        latest = findCaller(Thread.currentThread());
    }

    /** Null, after a warning, if nobody would take the records. */
    public static @Nullable Recorder open(Rank rank, @Nullable ReportLine line) {
        if (rank.checker() != null) {
            throw new MpiError(ErrorClass.ARG, "mpi_check cannot be combined with mpi_stats or mpi_trace");
        }
        if (line == null) {
            if (rank.layout().rank() == 0) {
                rank.bml().warn("mpi_stats and mpi_trace are ignored, as Braid's mpirun did not start this job");
            }
            return null;
        }
        Recorder recorder = new Recorder(rank, line);
        rank.pml().log(recorder);
        rank.collectiveEngine().setListener(recorder);
        return recorder;
    }

    /** In Init, at every rank. */
    public void start() {
        if (!rank.bml().settings().get(DiagnosisSettings.TRACE).isEmpty()) {
            tracer = new Tracer(rank, line, callers);
            tracer.start(JobClock.offset(rank));
        }
        if (tally != null) {
            tally.start();
        }
        recording = true;
    }

    /** A call that a callback makes counts as part of the call around it. */
    public void enter(String call) {
        Caller caller = caller();
        if (caller.depth++ == 0) {
            caller.bytes = 0;
            caller.peer = Caller.NONE;
            caller.tag = Caller.NONE;
            caller.accessedBefore = rank.accessedBytes();
            caller.start = System.nanoTime();
            caller.call = call;
        }
    }

    public void leave() {
        Caller caller = caller();
        if (--caller.depth == 0) {
            endCall(caller);
        }
    }

    private void endCall(Caller caller) {
        String call = caller.call;
        caller.call = null;
        if (call == null || !recording) {
            return;
        }
        long nanos = System.nanoTime() - caller.start;
        caller.bytes += takeAccessed(caller);
        if (tally != null) {
            tally.add(call, nanos, caller.bytes);
        }
        if (tracer != null) {
            tracer.add(Event.CALL, caller, call, caller.start, nanos, caller.bytes);
        }
    }

    /** What other threads accessed while this one waited is theirs, and they have ended their calls since. */
    private long takeAccessed(Caller caller) {
        long accessed = rank.accessedBytes() - caller.accessedBefore;
        for (int i = 0; accessed != 0 && i < callers.size(); i++) {
            callers.get(i).accessedBefore += accessed;
        }
        return accessed;
    }

    /** At the end of Finalize, which is still the present call. */
    public void finish() {
        endCall(caller());
        recording = false;
        if (tally != null) {
            line.report(Topic.STATS, tally.result().encode());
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
                Event.SEND, send.peer(), (int) Key.tag(send.key()), send.data().length(), number);
    }

    @Override
    public void onReceive(RecvRequest receive, long number) {
        onMessage(Event.RECEIVE, receive.peer(), receive.tag(), receive.bytes(), number);
    }

    private void onMessage(int kind, int peer, int tag, long bytes, long number) {
        Caller caller = caller();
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
    private Caller caller() {
        Thread thread = Thread.currentThread();
        if (latest.thread != thread) {
            latest = findCaller(thread);
        }
        return latest;
    }

    private Caller findCaller(Thread thread) {
        Caller spare = null;
        for (int lane = 0; lane < callers.size(); lane++) {
            Caller caller = callers.get(lane);
            if (caller.thread.equals(thread)) {
                return caller;
            } else if (spare == null && lane >= NAMED_LANES && caller.depth == 0) {
                spare = caller;
            }
        }
        if (spare == null) {
            int lane = callers.size();
            spare = new Caller(lane, lane < NAMED_LANES ? thread.getName() : "other threads", thread);
            callers.add(spare);
        }
        spare.thread = thread;
        return spare;
    }
}
