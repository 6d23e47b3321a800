package org.braidmpi.rte.bootstrap;

import org.braidmpi.base.host.ThisHost;
import org.jspecify.annotations.Nullable;

/** A process that no launcher started: a job of one rank. */
final class SingletonBootstrap extends ProcessBootstrap {
    private final byte[] secret = ThisHost.randomBytes(Bootstraps.SECRET_LENGTH);
    private final JobLayout layout = new JobLayout(
            ThisHost.randomLong(),
            0,
            new int[1],
            ThisHost.name(),
            Runtime.getRuntime().availableProcessors(),
            0,
            1);
    private volatile byte[] card = new byte[0];
    private volatile boolean quietExit;

    @Override
    public JobLayout layout() {
        return layout;
    }

    @Override
    public byte[] secret() {
        return secret.clone();
    }

    @Override
    public void barrier(Runnable released) {
        byte[] changed = takeChangedValues();
        if (changed != null) {
            card = changed;
        }
        released.run();
    }

    @Override
    public byte @Nullable [] get(int rank, String key) {
        return valueIn(card, key);
    }

    @Override
    int reportAbort(int code, String message) {
        print(message);
        return 0;
    }

    @Override
    public void ready(boolean finalizeIsOptional) {
        quietExit = finalizeIsOptional;
    }

    @Override
    void reportEarlyExit(String message) {
        if (!quietExit) {
            print(message);
        }
    }

    @Override
    void disconnect() {}
}
