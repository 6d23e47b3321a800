package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What another project's launcher offers its ranks: values that each may put once under a key, and a barrier. */
interface LauncherStore {
    /** "PMI" or "PMIx", for messages. */
    String protocol();

    int rank();

    int size();

    int appNumber() throws IOException;

    int universeSize() throws IOException;

    /** For each rank a number for its host, or null if the launcher does not say. */
    int @Nullable [] hostNumbers() throws IOException;

    /** The job's secret, from random bytes that rank 0 has put. */
    byte[] secretFrom(byte[] published);

    /** Whether the launcher ends the job if the ranks reach a barrier far apart. */
    boolean barrierExpires();

    void put(String key, byte[] value) throws IOException;

    /** What that rank put before the last barrier. */
    byte[] get(int ofRank, String key) throws IOException;

    /** Returns at once. {@code released} runs on another thread. */
    void enterBarrier(Runnable released) throws IOException;

    /** Sets what to do when the launcher goes away. */
    void onLost(Consumer<String> listener);

    void abort(int code) throws IOException;

    void finish() throws IOException;
}
