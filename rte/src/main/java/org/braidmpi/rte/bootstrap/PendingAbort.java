package org.braidmpi.rte.bootstrap;

/** The state behind {@link Bootstrap#abortSoon}: a thread that ends the job unless something else does first. */
final class PendingAbort extends Thread {
    private final Bootstrap bootstrap;
    private final int code;
    private final String message;
    private final long deadline;

    PendingAbort(Bootstrap bootstrap, int code, String message, long millis) {
        super("braid-abort");
        this.bootstrap = bootstrap;
        this.code = code;
        this.message = message;
        deadline = System.nanoTime() + millis * 1_000_000;
        setDaemon(true);
    }

    @Override
    public void run() {
        finish();
    }

    /** Waits until the time is up, and ends the job. */
    void finish() {
        ProcessBootstrap.pause((deadline - System.nanoTime()) / 1_000_000);
        bootstrap.abort(code, message);
    }

    /** The text of another failure, followed by this one's. */
    String addTo(String other) {
        return other.contains(message) ? other : other + "\n" + message;
    }
}
