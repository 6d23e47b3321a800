package org.braidmpi.bench.floor;

import java.io.IOException;

/** A link between ranks 0 and 1, on which both know what comes next. It waits by spinning. */
interface BareLink extends AutoCloseable {
    void send(double[] data) throws IOException;

    void receive(double[] data) throws IOException;

    @Override
    void close() throws IOException;
}
