package org.braidmpi.system.onesided;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.testkit.FaultyProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;

/** The transports under a test whose ranks are threads. */
enum Jobs {
    SM("sm", "a", "a", "a"),
    TCP("tcp", "a", "a", "a"),
    TWO_HOSTS("sm,tcp", "a", "a", "b", "b"),
    /** Fragments are delayed, refused and cut short, and only two requests may be in flight. */
    ROUGH("tcp", "a", "a", "a");

    private final String btl;
    private final List<String> hosts;

    Jobs(String btl, String... hosts) {
        this.btl = btl;
        this.hosts = List.of(hosts);
    }

    void run(ThreadRanks.Program body) {
        run(Settings.DEFAULTS, body);
    }

    /** The body runs between Init and Finalize, with errors thrown. */
    void run(Settings given, ThreadRanks.Program body) {
        Settings settings = given.with("mpi_yield_when_idle", true);
        List<BtlProvider> providers = new ArrayList<>();
        for (BtlProvider provider : Bml.providers()) {
            if (List.of(btl.split(",")).contains(provider.name())) {
                providers.add(
                        this == ROUGH ? new FaultyProvider(provider, "delay=0.1,refuse=0.2,short=0.5") : provider);
            }
        }
        ThreadRanks.run(
                new InProcessJob(hosts),
                this == ROUGH ? settings.with("osc_queue_depth", 3) : settings,
                providers,
                () -> {
                    MPI.Init(new String[0]);
                    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
                    body.run();
                    MPI.Finalize();
                });
    }
}
