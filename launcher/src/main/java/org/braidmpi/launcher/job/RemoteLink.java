package org.braidmpi.launcher.job;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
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

    private final Host host;
    private final int number;
    private final RemoteShell shell;
    private final Listener listener;
    private final Semaphore starting;
    private final ProcessBuilder builder;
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
        this.number = number;
        this.host = host;
        this.shell = shell;
        this.starting = starting;
        this.listener = listener;
        builder = shell.builderFor(host);
        program = new File(builder.command().get(0)).getName();
        if (File.separatorChar == '/') {
            // Ctrl-Z reaches ssh too, which must stay awake to tell the agent of it.
            List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "trap '' TSTP; exec \"$@\"", "sh"));
            command.addAll(builder.command());
            builder.command(command);
        }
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
        Process started = builder.start();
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
        new Worker("braid-script") {
            @Override
            protected void work() throws IOException {
                started.getOutputStream().write(shell.script());
                started.getOutputStream().flush();
            }
        }.start();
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
        if (stopped || !over.compareAndSet(false, true)) {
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
        listener.onLost(this, message.toString());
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
        if (started == null) {
            return;
        }
        abandonSparePath();
        if (stopped) {
            finishWriting();
            started.waitFor(2, TimeUnit.SECONDS);
        }
        if (started.isAlive()) {
            List<ProcessHandle> children = started.descendants().toList();
            started.toHandle().destroy();
            if (!started.waitFor(300, TimeUnit.MILLISECONDS)) {
                started.toHandle().destroyForcibly();
            }
            children.forEach(ProcessHandle::destroy);
        }
    }
}
