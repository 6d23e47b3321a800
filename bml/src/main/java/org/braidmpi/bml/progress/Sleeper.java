package org.braidmpi.bml.progress;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.rte.control.Sockets;

/** The one selector on which a rank sleeps, and which every transport can wake. */
public final class Sleeper implements Consumer<SelectionKey> {
    private final Selector selector;

    Sleeper() {
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new MpiError(ErrorClass.OTHER, "cannot open a selector (" + e + "); check `ulimit -n`", e);
        }
    }

    public SelectionKey wakeOn(SelectableChannel channel, int interest) throws ClosedChannelException {
        return channel.register(selector, interest);
    }

    /** An interrupt ends the sleep early; the caller must clear it, or the next one will not start. */
    void sleep(long millis) {
        try {
            selector.select(this, millis);
        } catch (IOException e) {
            throw new JobFailed("cannot wait for messages: " + e);
        } catch (ClosedSelectorException e) {
            throw new MpiError(ErrorClass.OTHER, "another thread called Finalize while this one was waiting", e);
        }
    }

    /** Readiness only ends the sleep: the transports find the news themselves, under the lock. */
    @Override
    public void accept(SelectionKey key) {}

    void wakeUp() {
        selector.wakeup();
    }

    public void close() {
        Sockets.discard(selector);
    }
}
