package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.braidmpi.core.bootstrap.Frame;
import org.braidmpi.core.bootstrap.FrameSocket;

/** One {@code braid top} at an agent's socket. Only its own thread writes to it, so one that stops holds up nobody. */
final class Viewer {
    private static final int ANSWER_SECONDS = 30;

    private final BlockingQueue<Frame> answers = new LinkedBlockingQueue<>();

    /** Passes one question to the launcher, and its answer back. */
    void serve(int id, Frame question, FrameSocket socket, FrameSink launcher)
            throws IOException, InterruptedException {
        launcher.send(new Frame(Frame.Kind.VIEW, id, question.number(), question.body()));
        Frame answer = answers.poll(ANSWER_SECONDS, TimeUnit.SECONDS);
        if (answer != null) {
            socket.write(answer);
        }
    }

    void deliver(Frame answer) {
        answers.add(answer);
    }
}
