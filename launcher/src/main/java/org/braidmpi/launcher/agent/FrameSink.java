package org.braidmpi.launcher.agent;

import org.braidmpi.core.bootstrap.Frame;

/** One direction of the link between the launcher and an agent. Any thread may send, and none is held up for long. */
public interface FrameSink {
    void send(Frame frame);
}
