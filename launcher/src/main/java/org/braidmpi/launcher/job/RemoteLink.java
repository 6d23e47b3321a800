package org.braidmpi.launcher.job;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.braidmpi.launcher.agent.FramePipe;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.placement.Host;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/** An agent on another host, behind the pipes of the ssh or srun that started it. */
final class RemoteLink extends FramePipe implements AgentLink {
    private static final int KEPT_LINES = 20;
    private static final int SSH_FAILED = 255;
    private static final int RETRY_MILLIS = 1000;

    private final Host host;
    private final int number;
    private final RemoteShell shell;
    private final Listener listener;
    private final Semaphore starting;
    private final List<String> command;
    private final CountDownLatch spareWorks = new CountDownLatch(1);
    private final String program;
    private final CountDownLatch answered = new CountDownLatch(1);
    private final AtomicBoolean over = new AtomicBoolean();

    /** The last lines that the remote shell printed, which may say why it failed. */
    private final Deque<String> said = new ArrayDeque<>();

    private volatile boolean greeted;
    private volatile boolean stopped;
    private volatile @Nullable Process process;
    private volatile @Nullable Worker errorReader;

    /** {@code number} counts the links from 1, and {@code starting} limits how many logins are under way at once. */
    RemoteLink(Host host, int number, RemoteShell shell, Semaphore starting, Listener listener) {
        super(shell.isShared());
        this.number = number;
        this.host = host;
        this.shell = shell;
        this.starting = starting;
        this.listener = listener;
        command = shell.commandFor(host);
        program = new File(command.get(0)).getName();
    }

    @Override
    public Host host() {
        return host;
    }

    @Override
    public void start() {
        new Worker("braid-login") {
            @Override
            protected void work() throws IOException, InterruptedException {
                starting.acquire();
                try {
                    logIn();
                    if (!answered.await(shell.startSeconds(), TimeUnit.SECONDS)) {
                        onLost("it did not answer within " + shell.startSeconds()
                                + " s (the setting plm_start_timeout)");
                    }
                } finally {
                    starting.release();
                }
            }

            @Override
            protected void ended(Exception cause) {
                onLost(String.valueOf(cause.getMessage()));
            }
        }.start();
    }

    private synchronized void logIn() throws IOException {
        if (over.get()) {
            return;
        }
        Process started = shell.logIn(host, command);
        process = started;
        Worker reader = new Worker("braid-link-errors") {
            @Override
            protected void work() throws IOException {
                BufferedReader errors =
                        new BufferedReader(new InputStreamReader(started.getErrorStream(), StandardCharsets.UTF_8));
                for (String line; (line = errors.readLine()) != null; ) {
                    onText(line);
                }
            }
        };
        errorReader = reader;
        reader.start();
        startReading(started.getInputStream());
    }

    @Override
    protected void onFrame(BootstrapFrame frame) {
        if (frame.kind() == Kind.HELLO) {
            if (frame.number() != BootstrapFrame.VERSION) {
                onLost("its Braid speaks version " + frame.number() + " of the bootstrap, and mpirun version "
                        + BootstrapFrame.VERSION);
                return;
            }
            greeted = true;
            synchronized (said) {
                said.clear();
            }
            answered.countDown();
            startWriting(Objects.requireNonNull(process).getOutputStream(), shell.silenceSeconds());
            shell.withSparePaths(paths -> send(paths.invite(number)));
            if (shell.spareWaitMillis() > 0) {
                announceAfterSparePath(frame);
                return;
            }
        } else if (frame.kind() == Kind.SPARE_PATH) {
            shell.withSparePaths(paths -> paths.connect(number, frame, this));
            return;
        } else if (frame.kind() == Kind.STOPPED) {
            stopped = true;
        }
        if (!over.get()) {
            listener.onFrame(this, frame);
        }
    }

    /** Until then, all that mpirun sends to this agent would go to every agent. */
    private void announceAfterSparePath(BootstrapFrame hello) {
        new Worker("braid-hello") {
            @Override
            protected void work() throws InterruptedException {
                spareWorks.await(shell.spareWaitMillis(), TimeUnit.MILLISECONDS);
                if (!over.get()) {
                    listener.onFrame(RemoteLink.this, hello);
                }
            }
        }.start();
    }

    @Override
    protected void onSpareWorks() {
        spareWorks.countDown();
    }

    /** Returns whether ssh has found nobody there yet, and has been started again. */
    private boolean logInAgain() {
        try {
            Process ended = Objects.requireNonNull(process);
            Objects.requireNonNull(errorReader).join(1000);
            if (!ended.waitFor(1, TimeUnit.SECONDS) || ended.exitValue() != SSH_FAILED) {
                return false;
            }
            Thread.sleep(RETRY_MILLIS);
            synchronized (said) {
                String words = said.toString();
                if (!words.matches("(?s).*(resolve hostname|Connection (refused|timed out|reset|closed)"
                        + "|No route|unreachable).*")) {
                    return false;
                }
                while (said.size() > 1) {
                    said.remove();
                }
            }
            logIn();
            return true;
        } catch (IOException | InterruptedException e) {
            return false;
        }
    }

    @Override
    protected void onText(String line) {
        synchronized (said) {
            if (!line.isBlank() && said.add(line.strip()) && said.size() > KEPT_LINES) {
                said.remove();
            }
        }
    }

    @Override
    protected void onLost(String problem) {
        boolean isEarly = problem.isEmpty() && !greeted && !over.get() && shell.hostsComeLate();
        if (stopped || (isEarly && logInAgain()) || !over.compareAndSet(false, true)) {
            return;
        }
        abandonSparePath();
        answered.countDown();
        StringBuilder message = new StringBuilder(greeted ? "lost the host " : "cannot start an agent on the host ");
        message.append(host.name()).append(": ").append(problem.isEmpty() ? howItEnded() : problem);
        synchronized (said) {
            for (String line : said) {
                message.append("\n    ").append(line);
            }
        }
        listener.onLost(this, greeted ? message.toString() : message + shell.advice());
    }

    private String howItEnded() {
        String what = greeted ? "its agent or the connection to it ended" : program + " ended";
        Process ended = Objects.requireNonNull(process);
        try {
            // Briefly, as the aborts of the lost ranks' peers must not be taken for the cause.
            Objects.requireNonNull(errorReader).join(greeted ? 30 : 1000);
            return ended.waitFor(greeted ? 30 : 1000, TimeUnit.MILLISECONDS)
                    ? what + " with status " + ended.exitValue()
                    : what;
        } catch (InterruptedException e) {
            return what;
        }
    }

    @Override
    public void close() throws InterruptedException {
        Process started;
        synchronized (this) {
            over.set(true);
            started = process;
        }
        abandonSparePath();
        if (stopped && started != null) {
            finishWriting();
            started.waitFor(2, TimeUnit.SECONDS);
        }
        shell.logOut(host, started);
    }
}
