package org.braidmpi.system.onesided;

import java.util.List;
import mpi.MPI;

/** Every check on the kinds of window that the arguments name, as the program of one of three ranks or more. */
public final class AllChecks {
    private static final int LENGTH = 48 << 10;

    private AllChecks() {}

    private interface Check {
        void run(Longs window) throws Exception;
    }

    /** The number of rounds, and then the kinds. */
    public static void main(String[] args) throws Exception {
        MPI.Init(args);
        for (int i = 1; i < args.length; i++) {
            run(WindowKind.valueOf(args[i]), Integer.parseInt(args[0]));
        }
        MPI.Finalize();
    }

    static void run(WindowKind kind, int rounds) throws Exception {
        List<Check> checks = List.of(
                MisuseChecks::callsOutOfTurnAreRefused,
                MisuseChecks::accessOutsideTheWindowIsRefused,
                MisuseChecks::badArgumentsAreNamed,
                w -> EpochChecks.fenceSeparatesRounds(w, rounds),
                w -> EpochChecks.postGuardsTheTarget(w, rounds),
                w -> EpochChecks.locksExclude(w, rounds),
                EpochChecks::pollingReadersLetAWriterIn,
                EpochChecks::aWaitingWriterDoesNotBlockReadersForEver,
                EpochChecks::theTargetNeedNotCall,
                EpochChecks::flushesComplete,
                w -> AtomicChecks.ticketsAreUnique(w, 4 * rounds),
                w -> AtomicChecks.swapsMakeACounter(w, rounds),
                w -> AtomicChecks.longAndSingleAccumulatesMix(w, rounds),
                w -> AtomicChecks.accumulatesKeepTheirOrder(w, 20 * rounds),
                AtomicChecks::everyWidthSwapsOnlyItsBytes,
                AtomicChecks::pairsAndRealsCombine,
                AtomicChecks::aShortOriginFetchesAll,
                w -> new RandomAccesses(w).run(8 * rounds));
        Longs window = new Longs(kind, LENGTH);
        for (Check check : checks) {
            check.run(window);
            window.clear();
        }
        window.win.free();
    }
}
