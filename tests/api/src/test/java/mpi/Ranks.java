package mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.function.Executable;

/** Runs a test's body on ranks that are threads, between Init and Finalize, with errors thrown rather than fatal. */
public final class Ranks {
    private Ranks() {}

    public interface Body {
        void run(Intracomm world) throws Throwable;
    }

    public static void run(int size, Body body) {
        run(size, Settings.DEFAULTS, body);
    }

    public static void run(int size, Settings settings, Body body) {
        run(InProcessJob.onOneHost(size), settings, MPI.THREAD_SINGLE, body);
    }

    public static void run(InProcessJob job, Settings settings, int threadLevel, Body body) {
        run(job, settings, Bml.providers(), threadLevel, body);
    }

    public static void run(
            InProcessJob job, Settings settings, List<BtlProvider> transports, int threadLevel, Body body) {
        ThreadRanks.run(job, settings, transports, () -> {
            MPI.InitThread(new String[0], threadLevel);
            MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
            MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
            body.run(MPI.COMM_WORLD);
            MPI.Finalize();
        });
    }

    /** Wraps the body of a further thread of the calling rank. */
    public static Runnable asThisRank(Runnable body) {
        RankSlot slot = RankSlot.current();
        return () -> {
            slot.bindThread();
            body.run();
        };
    }

    /** Asserts that the call fails with this class, and that its message has these words. */
    public static MPIException assertError(int errorClass, String words, Executable call) {
        MPIException error = assertThrows(MPIException.class, call);
        assertEquals(errorClass, error.getErrorClass(), error.getMessage());
        assertTrue(error.getMessage().contains(words), error.getMessage());
        return error;
    }
}
