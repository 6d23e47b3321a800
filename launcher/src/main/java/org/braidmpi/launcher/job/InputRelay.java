package org.braidmpi.launcher.job;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;

/** Sends standard input to the agents whose ranks read it, no faster than the slowest takes it. */
final class InputRelay extends Worker {
    private static final int WINDOW = 8;

    private final FileChannel in = new FileInputStream(FileDescriptor.in).getChannel();
    private final Map<FrameSink, Integer> unconfirmed = new HashMap<>();

    InputRelay(List<? extends FrameSink> agents) {
        super("braid-stdin");
        for (FrameSink agent : agents) {
            unconfirmed.put(agent, 0);
        }
    }

    synchronized void confirm(FrameSink agent, boolean readersLeft) {
        unconfirmed.computeIfPresent(agent, (key, count) -> readersLeft ? count - 1 : null);
        notifyAll();
    }

    @Override
    protected void work() throws IOException, InterruptedException {
        ByteBuffer piece = ByteBuffer.allocate(64 * 1024);
        while (awaitRoom() && in.read(piece.clear()) >= 0) {
            broadcast(Arrays.copyOf(piece.array(), piece.position()));
        }
        broadcast(new byte[0]);
    }

    @Override
    protected void ended(Exception cause) {
        broadcast(new byte[0]);
    }

    private synchronized boolean awaitRoom() throws InterruptedException {
        while (!unconfirmed.isEmpty() && Collections.max(unconfirmed.values()) >= WINDOW) {
            wait();
        }
        return !unconfirmed.isEmpty();
    }

    private synchronized void broadcast(byte[] bytes) {
        for (Map.Entry<FrameSink, Integer> agent : unconfirmed.entrySet()) {
            agent.setValue(agent.getValue() + 1);
            agent.getKey().send(new BootstrapFrame(Kind.INPUT, 0, 0, bytes));
        }
    }
}
