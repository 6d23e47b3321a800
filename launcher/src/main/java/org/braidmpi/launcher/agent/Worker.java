package org.braidmpi.launcher.agent;

import java.io.IOException;

/** A daemon thread of the launcher or an agent. A class, as the first lambda costs a JVM some 20 ms. */
public abstract class Worker extends Thread {
    protected Worker(String name) {
        super(null, null, name, 512 * 1024);
        setDaemon(true);
    }

    protected abstract void work() throws IOException, InterruptedException;

    /** The stream that the worker served has ended, or it was told to stop. */
    protected void ended(Exception cause) {}

    @Override
    public final void run() {
        try {
            work();
        } catch (IOException | InterruptedException e) {
            ended(e);
        }
    }
}
