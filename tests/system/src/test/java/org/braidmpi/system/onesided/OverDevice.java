package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import mpi.MPI;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;

/** The one-sided programs on ranks that are threads, over verbs or libfabric, real or fake. */
public final class OverDevice {
    private final BtlProvider verbs;
    private final Settings settings;

    /** With {@code shallow}, every queue is as short as hardware may make it. */
    public OverDevice(BtlProvider verbs, boolean shallow) {
        this.verbs = verbs;
        Settings usual = Settings.DEFAULTS.with("mpi_yield_when_idle", true);
        settings = shallow ? usual.with("btl_openib_send_depth", 16).with("btl_openib_ib_max_rdma_dst_ops", 1) : usual;
    }

    public void everyMethod(int rounds) {
        run(3, () -> {
            MPI.Init(new String[0]);
            AllChecks.run(WindowKind.ALLOCATED, rounds);
            AllChecks.run(WindowKind.DYNAMIC, rounds);
            for (WindowKind kind : List.of(WindowKind.DIRECT_BUFFER, WindowKind.ARRAY)) {
                Longs w = new Longs(kind, 8);
                EpochChecks.fenceSeparatesRounds(w, 2);
                assertEquals(kind == WindowKind.ARRAY ? "messages" : "rdma", w.pathTo(w.next));
                w.win.free();
            }
            MPI.Finalize();
        });
    }

    /** Where the provider has no RMA, or says that it has and then refuses it. */
    public void everyMethodEmulated() {
        run(3, () -> {
            MPI.Init(new String[0]);
            AllChecks.run(WindowKind.DIRECT_BUFFER, 1);
            MPI.Finalize();
        });
        registrationRace(500, 10);
    }

    public void readStorm(int factor, int mostBytes) {
        run(4, () -> ReadStorm.main(new String[] {"" + factor, "" + mostBytes, "DIRECT_BUFFER"}));
    }

    public void registrationRace(int operations, int seconds) {
        run(2, () -> RegistrationRace.main(new String[] {"" + operations, "" + seconds}));
    }

    private void run(int ranks, ThreadRanks.Program program) {
        List<String> hosts =
                IntStream.range(0, ranks).mapToObj(rank -> "host" + rank).toList();
        ThreadRanks.run(new InProcessJob(hosts), settings, List.of(verbs), program);
    }
}
