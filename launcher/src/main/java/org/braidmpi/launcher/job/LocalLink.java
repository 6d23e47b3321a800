package org.braidmpi.launcher.job;

import org.braidmpi.launcher.agent.Agent;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.launcher.placement.Host;
import org.braidmpi.launcher.placement.Level;
import org.braidmpi.rte.bootstrap.BootstrapFrame;

/** The agent of the launcher's own host, which runs in its process. */
final class LocalLink implements AgentLink {
    private final Host host;
    private final Level counted;
    private final Agent agent;

    LocalLink(Host host, Level counted, Listener listener) {
        this.host = host;
        this.counted = counted;
        FrameSink launcher = new FrameSink() {
            @Override
            public void send(BootstrapFrame frame) {
                listener.onFrame(LocalLink.this, frame);
            }
        };
        agent = new Agent(launcher, true);
    }

    @Override
    public Host host() {
        return host;
    }

    @Override
    public void start() {
        agent.start(counted);
    }

    @Override
    public void send(BootstrapFrame frame) {
        agent.send(frame);
    }

    @Override
    public void close() {}
}
