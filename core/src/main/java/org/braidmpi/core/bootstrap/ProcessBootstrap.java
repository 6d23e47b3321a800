package org.braidmpi.core.bootstrap;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every bootstrap does whose rank is a whole process: it keeps the rank's values and guards the process's end. */
abstract class ProcessBootstrap implements Bootstrap {
    private static final int HOOK_START_MS = 30;
    /** Less than the second between the launcher's SIGTERM and its SIGKILL. */
    private static final int HOOK_ARRIVAL_MS = 600;

    private static final int HOOK_FINALIZE_MS = 3000;

    private final Map<String, byte[]> values = new HashMap<>();
    private final AtomicBoolean ending = new AtomicBoolean();
    private boolean valuesChanged;
    private volatile boolean abortReported;
    private volatile @Nullable Consumer<String> abortListener;

    /** The thread that called Init; null outside Init and Finalize. */
    private volatile @Nullable Thread initThread;

    /** Tells the launcher. Returns how many milliseconds to wait for it to end this process, before halting. */
    abstract int reportAbort(int code, String message);

    /** The JVM is shutting down between Init and Finalize. */
    abstract void reportEarlyExit(String message);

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
            int lingerMillis = reportAbort(Bootstraps.exitStatus(code), message);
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
            disconnect();
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    static void print(String message) {
        System.err.println(Bootstraps.signed(message));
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
        Runtime.getRuntime().addShutdownHook(new Thread(guard, "braid-exit"));
    }

    private final class Guard implements Thread.UncaughtExceptionHandler, Runnable {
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

        /** The shutdown hook. */
        @Override
        public void run() {
            if (active() && !ending.get()) {
                awaitFinalizeInAnotherHook();
            }
            if (active() && ending.compareAndSet(false, true)) {
                String message = who() + " exited without calling MPI.Finalize";
                reportEarlyExit(message);
                tellListener(message);
            } else {
                for (int waited = 0; ending.get() && !abortReported && waited < HOOK_FINALIZE_MS; waited++) {
                    pause(1);
                }
            }
            disconnect();
        }

        private void awaitFinalizeInAnotherHook() {
            int waited = 0;
            do {
                pause(HOOK_START_MS);
                waited += HOOK_START_MS;
            } while (active() && waited < HOOK_FINALIZE_MS && someThreadFinalizes(waited < HOOK_ARRIVAL_MS));
        }

        private boolean someThreadFinalizes(boolean orMaySoon) {
            for (Map.Entry<Thread, StackTraceElement[]> thread :
                    Thread.getAllStackTraces().entrySet()) {
                if (isIn(thread.getValue(), "mpi.MPI", "Finalize")
                        || (orMaySoon && mayLeadToFinalize(thread.getKey(), thread.getValue()))) {
                    return true;
                }
            }
            return false;
        }

        /**
         * On a busy host a hook is slow to start. Hooks cannot be listed, so any running thread of the program counts,
         * as does the thread that is still starting them. A thread that waits does so in a native method.
         */
        private boolean mayLeadToFinalize(Thread thread, StackTraceElement[] stack) {
            if (isIn(stack, "java.lang.ApplicationShutdownHooks", "runHooks")) {
                return !isIn(stack, "java.lang.Thread", "join");
            }
            ThreadGroup group = thread.getThreadGroup();
            return group != null
                    && group.getParent() != null
                    && !thread.equals(initThread)
                    && !thread.getName().startsWith("braid-")
                    && !thread.getName().equals("DestroyJavaVM")
                    && (stack.length == 0 || !stack[0].isNativeMethod());
        }

        private static boolean isIn(StackTraceElement[] stack, String type, String method) {
            for (StackTraceElement frame : stack) {
                if (frame.getMethodName().equals(method) && frame.getClassName().equals(type)) {
                    return true;
                }
            }
            return false;
        }
    }
}
