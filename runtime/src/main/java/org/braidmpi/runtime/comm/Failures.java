package org.braidmpi.runtime.comm;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which a rank ends its job. As a {@link Runnable} it does so if an {@link Error} has left a call, and as a
 * {@link Consumer} it takes the failure that the progress helper met.
 */
public final class Failures implements Runnable, Consumer<MpiError> {
    /** How long a rank that lost a peer lets the launcher name the true cause before it speaks itself. */
    private static final long SYMPTOM_GRACE_NANOS = 1_500_000_000L;

    /** The least time that a program gets to show the exception which made it close a file or a window. */
    private static final long LEAST_UNWINDING_MILLIS = 100;

    private final Rank rank;
    private final Bootstrap bootstrap;

    /** Made in advance, for a heap that has no room for a better message. */
    private final String outOfMemory;

    private volatile @Nullable JobFailed letGo;
    private volatile int letGoCode;
    private int closingCalls;

    Failures(Rank rank, Bootstrap bootstrap) {
        this.rank = rank;
        this.bootstrap = bootstrap;
        outOfMemory = rank.describe() + ": java.lang.OutOfMemoryError inside a call of MPI, which cannot go on";
    }

    JobFailed abort(int code, String reason) {
        String message = rank.describe() + ": " + reason + CallSite.here();
        bootstrap.abort(code, message);
        return new JobFailed(message);
    }

    /** Ends the job because a rank that this one needs has gone. Where ranks are threads it returns what to throw. */
    public JobFailed abortForLostPeer(String message) {
        bootstrap.abortForLostPeer(message);
        return new JobFailed(message);
    }

    /** Applies an error handler: ends the job, or returns the text for the exception that the API throws. */
    @SuppressWarnings("ReferenceEquality")
    public String handle(ErrorMode mode, String call, MpiError error) {
        String reason = call + ": " + error.getMessage();
        if (error instanceof JobFailed failure) {
            if (failure == letGo) {
                pause(2 * unwindingMillis() * 1_000_000);
                bootstrap.abort(letGoCode, failure.getMessage());
                throw failure;
            }
            pause(failure.isSymptom() ? SYMPTOM_GRACE_NANOS : 0);
            throw abortForLostPeer(rank.describe() + ": " + reason + CallSite.here());
        }
        if (mode != ErrorMode.RETURN) {
            throw abort(
                    error.errorClass().code(),
                    reason + " (" + error.errorClass().standardName() + ")");
        }
        return rank.describe() + ": " + reason;
    }

    @Override
    public void accept(MpiError error) {
        if (letGo == null) {
            pause(error instanceof JobFailed failure && failure.isSymptom() ? SYMPTOM_GRACE_NANOS : 0);
            bootstrap.abortForLostPeer(rank.describe() + ": " + error.getMessage());
            rank.parts().forEach(part -> part.onStopped(error.getMessage()));
        }
    }

    @Override
    public void run() {
        Error error = rank.escaped;
        if (error == null) {
            return;
        }
        if (error instanceof StackOverflowError) {
            // This thread's stack is nearly full, and ending a job loads classes.
            Thread roomy = new Thread("braid-abort") {
                @Override
                public void run() {
                    abortFor(error);
                }
            };
            roomy.start();
            while (roomy.isAlive()) {
                Thread.yield();
            }
        } else {
            abortFor(error);
        }
        throw new JobFailed(rank.describe() + ": " + error + " left an earlier call of MPI");
    }

    private void abortFor(Error error) {
        String message = outOfMemory;
        try {
            message = rank.describe() + ": " + error + " inside a call of MPI, which cannot go on" + CallSite.of(error);
        } finally {
            bootstrap.abort(1, message);
        }
    }

    /**
     * Runs a call that programs put in {@code finally} blocks, and that waits for other ranks. If the rank is
     * {@linkplain #letGo let go}, the call returns as if it were done.
     */
    @SuppressWarnings("ReferenceEquality")
    public void closeCollectively(Runnable call) {
        closingCalls++;
        try {
            if (letGo == null) {
                call.run();
            }
        } catch (JobFailed e) {
            if (e != letGo) {
                throw e;
            }
        } finally {
            closingCalls--;
        }
    }

    /** Whether a thread is in {@link #closeCollectively}. Ask inside the rank's lock. */
    public boolean isClosing() {
        return closingCalls > 0;
    }

    /**
     * From any thread: the job has failed, and the reason may be an exception that is on its way through a {@code
     * finally} block here. Closing calls now return, so that it can come out. Any other wait ends the job.
     */
    public void letGo(int code, String report) {
        JobFailed failure = new JobFailed(report);
        letGoCode = code;
        letGo = failure;
        bootstrap.abortSoon(code, report, 2 * unwindingMillis());
        rank.progress().fail(failure);
    }

    /** An exception is leaving the block in which the program uses MPI. The job ends once that could be shown. */
    public void endForException() {
        letGo(1, rank.describe() + ": an exception left the try block of Braid.start()" + CallSite.here());
    }

    public boolean isLetGo() {
        return letGo != null;
    }

    /** From any thread: ends the job once the ranks that were let go have had their time. */
    public void abortAfterUnwinding(String report) {
        bootstrap.abortSoon(1, report, unwindingMillis());
    }

    private long unwindingMillis() {
        return Math.max(LEAST_UNWINDING_MILLIS, rank.settings().get(DiagnosisSettings.DEADLOCK_MILLIS) / 2);
    }

    private static void pause(long nanos) {
        for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
            LockSupport.parkNanos(nanos / 10);
        }
    }
}
