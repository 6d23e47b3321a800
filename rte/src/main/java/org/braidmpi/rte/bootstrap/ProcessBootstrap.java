package org.braidmpi.rte.bootstrap;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.jspecify.annotations.Nullable;

/** What every bootstrap does whose rank is a whole process: it keeps the rank's values and guards the process's end. */
abstract class ProcessBootstrap implements Bootstrap {
    /** How long an exit waits for the message of an abort that another thread has begun. */
    private static final int ABORT_REPORT_MS = 3000;

    /** How long an exit waits to learn whether a shutdown hook of the program calls Finalize. */
    private static final int OTHER_HOOKS_MS = 1000;

    private final Map<String, byte[]> values = new HashMap<>();
    private final AtomicBoolean ending = new AtomicBoolean();
    private final AtomicBoolean disconnected = new AtomicBoolean();
    private boolean valuesChanged;
    private volatile boolean exiting;
    private volatile @Nullable PendingAbort pendingAbort;
    private volatile boolean abortReported;
    private volatile @Nullable Consumer<String> abortListener;

    /** The thread that called Init; null outside Init and Finalize. */
    private volatile @Nullable Thread initThread;

    /** Tells the launcher. Returns how many milliseconds to wait for it to end this process, before halting. */
    abstract int reportAbort(int code, String message);

    /** Whether the launcher sees for itself that a process has gone without Finalize. */
    boolean isWatched() {
        return false;
    }

    /** The JVM is shutting down after Init, and no thread can call Finalize any more. Unless {@link #isWatched}. */
    void reportEarlyExit(String message) {}

    /** Stops the bootstrap's threads: one that waits in a system call delays the JVM's exit by 300 ms. */
    abstract void disconnect();

    @Override
    public void begin() {
        synchronized (values) {
            values.clear();
            valuesChanged = true;
        }
        initThread = Thread.currentThread();
    }

    @Override
    public final void put(String key, byte[] value) {
        synchronized (values) {
            values.put(key, value.clone());
            valuesChanged = true;
        }
    }

    @Override
    public void end() {
        initThread = null;
        if (exiting) {
            disconnectOnce();
        }
    }

    private void disconnectOnce() {
        if (disconnected.compareAndSet(false, true)) {
            disconnect();
        }
    }

    @Override
    public final void abortSoon(int code, String message, long millis) {
        PendingAbort pending = new PendingAbort(this, code, message, millis);
        pendingAbort = pending;
        pending.start();
    }

    @Override
    public final void abortForLostPeer(String message) {
        if (ending.compareAndSet(false, true)) {
            tellListener(message);
            int lingerMillis = reportAbort(1, withPending(message));
            abortReported = true;
            do {
                pause(lingerMillis);
                // The agent kills this process once the hooks' time is up, and its loss halts it too.
            } while (isWatched() && exiting && lingerMillis > 0);
            halt(1, message);
        }
        while (isWatched() && exiting) {
            pause(ABORT_REPORT_MS);
        }
        abort(1, message);
    }

    private String withPending(String message) {
        PendingAbort pending = pendingAbort;
        return pending == null ? message : pending.addTo(message);
    }

    @Override
    public final void abort(int code, String message) {
        if (!ending.compareAndSet(false, true)) {
            // The process is ending already, and this may be only the echo of that.
            pause(10_000);
        }
        endJob(code, message);
    }

    final void endJob(int code, String message) {
        try {
            System.out.flush();
            System.err.flush();
            // The launcher may kill this process as soon as it hears.
            tellListener(message);
            int lingerMillis = reportAbort(Bootstraps.exitStatus(code), withPending(message));
            abortReported = true;
            pause(lingerMillis);
        } finally {
            halt(Bootstraps.exitStatus(code), message);
        }
    }

    @Override
    public final void onAbort(Consumer<String> listener) {
        abortListener = listener;
    }

    /** All that this rank has put, for {@link #valueIn}; or null if that is what the last call returned. */
    final byte @Nullable [] takeChangedValues() {
        synchronized (values) {
            if (!valuesChanged) {
                return null;
            }
            valuesChanged = false;
            FieldWriter card = new FieldWriter();
            for (Map.Entry<String, byte[]> entry : values.entrySet()) {
                card.text(entry.getKey()).bytes(entry.getValue());
            }
            return card.toBytes();
        }
    }

    static byte @Nullable [] valueIn(byte[] card, String key) {
        FieldReader fields = new FieldReader(card);
        while (fields.hasMore()) {
            String name = fields.text();
            byte[] value = fields.bytes();
            if (name.equals(key)) {
                return value;
            }
        }
        return null;
    }

    final boolean active() {
        return initThread != null;
    }

    final String who() {
        return "rank " + layout().rank() + " on " + layout().hostName();
    }

    /** Runs the listener, which removes what would outlive the process. */
    final void tellListener(String message) {
        Consumer<String> listener = abortListener;
        abortListener = null;
        if (listener != null) {
            listener.accept(message);
        }
    }

    final void halt(int status, String message) {
        ending.set(true);
        try {
            tellListener(message);
            disconnectOnce();
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    static void print(String message) {
        Warnings.print(message);
        System.err.flush();
    }

    /** Sleeps for the whole time, interrupted or not. */
    static void pause(long millis) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + millis * 1_000_000;
        for (long left; (left = deadline - System.nanoTime()) > 0; ) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(left);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    final void guardProcess() {
        Guard guard = new Guard(Thread.getDefaultUncaughtExceptionHandler());
        Thread.setDefaultUncaughtExceptionHandler(guard);
        Runtime.getRuntime().addShutdownHook(new ExitHook());
    }

    private final class Guard implements Thread.UncaughtExceptionHandler {
        private final Thread.@Nullable UncaughtExceptionHandler usersHandler;

        /** Given up to make room for the message when the heap is full. */
        @SuppressWarnings("UnusedVariable")
        private byte @Nullable [] reserve = new byte[256 * 1024];

        Guard(Thread.@Nullable UncaughtExceptionHandler usersHandler) {
            this.usersHandler = usersHandler;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            reserve = null;
            boolean fatal = active() && (usersHandler == null || thread.equals(initThread));
            String message = "an uncaught exception";
            try {
                if (usersHandler != null) {
                    usersHandler.uncaughtException(thread, thrown);
                }
                StringWriter trace = new StringWriter();
                thrown.printStackTrace(new PrintWriter(trace));
                String where = " in thread \"" + thread.getName() + "\" ";
                message = who() + ": uncaught exception" + where
                        + trace.toString().stripTrailing() + Bootstraps.dialectHint(thrown);
                if (!fatal && usersHandler == null) {
                    System.err.print("Exception" + where + trace);
                }
            } finally {
                if (fatal) {
                    abort(1, message);
                }
            }
        }
    }

    /** It runs beside the program's own hooks, any of which may still call MPI, so it must spoil nothing for them. */
    private final class ExitHook extends Thread {
        /** A hook has not run before the exit, so none of these is one. */
        private final List<Thread> beforeInit = isWatched() ? List.of() : LiveThreads.all();

        private Thread exitingThread = this;

        ExitHook() {
            super("braid-exit");
        }

        @Override
        public synchronized void start() {
            exitingThread = Thread.currentThread();
            super.start();
        }

        @Override
        public void run() {
            exiting = true;
            PendingAbort pending = pendingAbort;
            if (pending != null && !ending.get()) {
                pending.finish();
            }
            if (active() && !isWatched() && otherHooksHaveEnded() && active() && ending.compareAndSet(false, true)) {
                String message = who() + " exited without calling MPI.Finalize";
                reportEarlyExit(message);
                tellListener(message);
                return;
            }
            for (int waited = 0; ending.get() && !abortReported && waited < ABORT_REPORT_MS; waited++) {
                pause(1);
            }
            if (!active()) {
                disconnectOnce();
            }
        }

        /** If this cannot be shown, the other ranks notice by themselves when the process is gone. */
        private boolean otherHooksHaveEnded() {
            for (int waited = 0; waited < OTHER_HOOKS_MS && active(); waited++) {
                // The exiting thread starts every hook before it waits for the first.
                boolean ended = exitingThread.getState() == Thread.State.WAITING;
                for (Thread thread : LiveThreads.all()) {
                    ended &=
                            thread.equals(exitingThread) || beforeInit.contains(thread) || LiveThreads.isBraids(thread);
                }
                if (ended) {
                    return true;
                }
                pause(1);
            }
            return false;
        }
    }
}
