package org.braidmpi.runtime.instance;

import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Bootstraps;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Where a dialect's static methods find their rank: one slot for the process, or, where ranks are threads, the slot
 * bound to the calling thread. No other static below the dialects holds a rank's state.
 */
public final class RankSlot {
    private static final RankSlot PROCESS = new RankSlot(null, null, null);
    private static final ThreadLocal<RankSlot> BOUND = new ThreadLocal<>();
    private static final ThreadLocal<RankSlot> OF_STARTER = new InheritableThreadLocal<>();

    /** Plain, because a thread that must see it has set it itself. */
    private static boolean threadsAreRanks;

    private final @Nullable Settings settings;
    private final @Nullable List<BtlProvider> providers;
    private @Nullable Bootstrap bootstrap;
    private volatile @Nullable Rank rank;

    /** A null argument means that of this process. */
    public RankSlot(@Nullable Bootstrap bootstrap, @Nullable Settings settings, @Nullable List<BtlProvider> providers) {
        this.bootstrap = bootstrap;
        this.settings = settings;
        this.providers = providers;
    }

    public static RankSlot current() {
        if (!threadsAreRanks) {
            return PROCESS;
        }
        RankSlot bound = BOUND.get();
        return bound != null ? bound : inherit();
    }

    /**
     * A thread belongs to the rank that started it, unless it is a pool's, which any rank may have started by chance.
     */
    private static RankSlot inherit() {
        RankSlot starter = OF_STARTER.get();
        if (starter == null) {
            return PROCESS;
        }
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("runWorker")) {
                return PROCESS;
            }
        }
        BOUND.set(starter);
        return starter;
    }

    /**
     * Makes the calling thread, and those that it starts, this rank's. A pool's task needs {@link #bound}.
     */
    public void bindThread() {
        threadsAreRanks = true;
        OF_STARTER.set(this);
        BOUND.set(this);
    }

    /** A task that runs as one of this rank's on any thread, and then puts the thread back as it was. */
    public Runnable bound(Runnable task) {
        return () -> runBound(task);
    }

    private void runBound(Runnable task) {
        RankSlot before = BOUND.get();
        BOUND.set(this);
        try {
            task.run();
        } finally {
            BOUND.set(before);
        }
    }

    public static void unbindThread() {
        BOUND.remove();
        OF_STARTER.remove();
    }

    /** The latest rank, open or finished, or null before Init. */
    public @Nullable Rank rank() {
        return rank;
    }

    /** Whether a launcher started this rank, or the user asked for a job of one. */
    public boolean isLaunched() {
        return bootstrap != null || Bootstraps.isLaunched();
    }

    /** Init. {@code defaults} are the dialect's values for settings that the user did not give. */
    public synchronized Rank open(int threadLevel, Map<String, String> defaults) {
        requireOneDialect();
        if (bootstrap == null) {
            bootstrap = Bootstraps.detect();
        }
        Map<String, String> values = new HashMap<>(defaults);
        values.putAll((settings == null ? Settings.ofThisProcess() : settings).given());
        Rank opened = Instance.open(
                bootstrap, Settings.of(values), providers == null ? Bml.providers() : providers, threadLevel);
        rank = opened;
        return opened;
    }

    /** A search of the class path is slow, so it is made only if a name there suggests it. */
    private static void requireOneDialect() {
        String classPath = System.getProperty("java.class.path", "");
        if (classPath.contains("mpj") && classPath.contains(java.io.File.pathSeparator)) {
            URL mpi = RankSlot.class.getResource("/mpi/UserFunction.class");
            URL mpj = mpi == null ? null : RankSlot.class.getResource("/mpjbuf/PackedBytes.class");
            if (mpj != null) {
                throw new MpiError(
                        ErrorClass.OTHER,
                        "the class path has the jars of both dialects, but each defines the package mpi; keep only"
                                + " the one that `braid classpath` or `braid classpath --mpj` prints. Found: " + mpi
                                + " and " + mpj);
            }
        }
    }
}
