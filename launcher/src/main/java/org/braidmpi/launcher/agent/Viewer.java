package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapSocket;

/** One {@code braid top} at an agent's socket. Only its own thread writes to it, so one that stops holds up nobody. */
final class Viewer {
    private static final int ANSWER_SECONDS = 30;

    private final BlockingQueue<BootstrapFrame> answers = new LinkedBlockingQueue<>();

    /** Passes one question to the launcher, and its answer back. */
    void serve(int id, BootstrapFrame question, BootstrapSocket socket, FrameSink launcher)
            throws IOException, InterruptedException {
        launcher.send(new BootstrapFrame(BootstrapFrame.Kind.VIEW, id, question.number(), question.body()));
        BootstrapFrame answer = answers.poll(ANSWER_SECONDS, TimeUnit.SECONDS);
        if (answer != null) {
            socket.write(answer);
        }
    }

    void deliver(BootstrapFrame answer) {
        answers.add(answer);
    }
}
