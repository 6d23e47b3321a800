package org.braidmpi.launcher.agent;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.launcher.placement.Level;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/** The process that mpirun starts on another host. It talks to mpirun over its standard input and output. */
public final class RemoteAgent extends FramePipe {
    /** Names the folder that Braid's jars were shipped to, which goes when the job ends. */
    public static final String SHIPPED_PROPERTY = "braid.shipped";

    private final Agent agent = new Agent(this, false);
    private final AtomicBoolean lost = new AtomicBoolean();

    private volatile @Nullable SparePaths sparePaths;

    private RemoteAgent(boolean sharesStreams) {
        super(sharesStreams);
    }

    /**
     * The arguments are the {@link Level} to count, and the seconds of silence that mean that mpirun is gone. Under
     * srun, the task's number follows.
     */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        RemoteAgent link = new RemoteAgent(arguments.length > 2);
        // Read through a channel, since closing that frees the reading thread, which would delay the exit.
        FileChannel in = new FileInputStream(FileDescriptor.in).getChannel();
        link.agent.start(Level.valueOf(arguments[0]));
        OutputStream output = new FileOutputStream(FileDescriptor.out);
        InputStream input = Channels.newInputStream(in);
        link.startWriting(arguments.length > 2 ? SharedStreams.output(output) : output, Integer.parseInt(arguments[1]));
        link.startReading(arguments.length > 2 ? SharedStreams.input(input, arguments[2]) : input);
        // A batch system signals every process of a job. The ranks get their time if mpirun alone decides.
        Signals.handle(
                List.of("TERM", "USR1", "USR2"),
                (name, number) -> link.send(BootstrapFrame.of(BootstrapFrame.Kind.SIGNAL, number, 0, name)));
        link.agent.awaitStopped();
        String shipped = System.getProperty(SHIPPED_PROPERTY);
        link.finishWriting();
        Sockets.discard(link.sparePaths);
        in.close();
        if (shipped != null) {
            Folders.removeTree(new File(shipped));
        }
        Runtime.getRuntime().halt(0);
    }

    @Override
    protected void onFrame(BootstrapFrame frame) {
        if (frame.kind() == BootstrapFrame.Kind.SIGNAL) {
            expectSilence(frame.text().equals("STOP"));
        }
        if (frame.kind() != BootstrapFrame.Kind.SPARE_PATH) {
            agent.send(frame);
            return;
        }
        new Worker("braid-spare-path") {
            @Override
            protected void work() {
                sparePaths = SparePaths.join(frame, RemoteAgent.this);
            }
        }.start();
    }

    @Override
    protected boolean answersFirstBeat() {
        return true;
    }

    @Override
    protected void onText(String line) {}

    @Override
    protected void onLost(String problem) {
        if (lost.compareAndSet(false, true)) {
            if (!problem.isEmpty()) {
                // An mpirun that was only stopped reads this when it goes on, before the deaths that follow from it.
                String reason = "the agent on " + ThisHost.name() + " ended its ranks, as it lost mpirun: " + problem;
                send(BootstrapFrame.of(BootstrapFrame.Kind.STOP, 0, 1, reason));
            }
            agent.abandon();
        }
    }
}
