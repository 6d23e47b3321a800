package org.braidmpi.launcher.agent;

import org.braidmpi.rte.bootstrap.BootstrapFrame;

/** One direction of the link between the launcher and an agent. Any thread may send, and none is held up for long. */
public interface FrameSink {
    void send(BootstrapFrame frame);
}
