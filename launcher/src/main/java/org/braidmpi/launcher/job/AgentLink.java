package org.braidmpi.launcher.job;

import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.launcher.placement.Host;
import org.braidmpi.rte.bootstrap.BootstrapFrame;

/** The launcher's end of its link to one agent. */
interface AgentLink extends FrameSink {
    Host host();

    void start();

    /** Lets go of an agent that has stopped or is lost. */
    void close() throws InterruptedException;

    /** Who hears from the agents, on any thread. */
    interface Listener {
        void onFrame(AgentLink from, BootstrapFrame frame);

        void onLost(AgentLink from, String message);
    }
}
