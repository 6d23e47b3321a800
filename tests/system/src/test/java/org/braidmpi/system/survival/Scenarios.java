package org.braidmpi.system.survival;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Launch;

/** Programs in which ranks die, by name. Each rank that gets to the end prints "ok". */
final class Scenarios {
    static final Intracomm WORLD = MPI.COMM_WORLD;
    private static final int KILLED = 137;

    private Scenarios() {}

    interface Call {
        void run() throws Exception;
    }

    /** Takes the class and the name of a static method. */
    public static void main(String[] arguments) throws Throwable {
        MPI.InitThread(new String[0], arguments[1].contains("Threads") ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
        WORLD.setErrhandler(MPI.ERRORS_RETURN);
        try {
            Class.forName(arguments[0]).getDeclaredMethod(arguments[1]).invoke(null);
        } catch (java.lang.reflect.InvocationTargetException e) {
            throw e.getCause();
        }
        MPI.Finalize();
        System.out.println("ok");
    }

    static int rank() throws MPIException {
        return WORLD.getRank();
    }

    /** Ends the process as SIGKILL does: with no hook, and no word to anybody. */
    static void die() {
        Runtime.getRuntime().halt(KILLED);
    }

    static void dieIf(int rank) throws MPIException {
        if (rank() == rank) {
            die();
        }
    }

    /** The rank dies once the others have had time to block. */
    static void dieSoonIf(int rank) throws Exception {
        if (rank() == rank) {
            Thread.sleep(200);
            die();
        }
    }

    static MPIException assertRaises(int errorClass, Call call) {
        MPIException raised = assertThrows(MPIException.class, call::run);
        assertEquals(errorClass, raised.getErrorClass(), raised::toString);
        return raised;
    }

    /** The call may also succeed, at a rank that is through before it hears of the death. */
    static void mayFail(Call call) throws Exception {
        try {
            call.run();
        } catch (MPIException e) {
            assertTrue(e.getErrorClass() == MPI.ERR_PROC_FAILED || e.getErrorClass() == MPI.ERR_REVOKED, e::toString);
        }
    }

    static void awaitDeaths(Comm comm, int count) throws MPIException {
        while (comm.getFailed().getSize() < count) {
            Thread.onSpinWait();
        }
    }

    static int[] failedRanks(Intracomm comm) throws MPIException {
        Group failed = comm.getFailed();
        return Group.translateRanks(failed, IntStream.range(0, failed.getSize()).toArray(), comm.getGroup());
    }

    /** Shrinks, and shows that the result works and has this size. */
    static Intracomm shrinkTo(int size, Intracomm comm) throws MPIException {
        Intracomm alive = comm.shrink();
        assertEquals(size, alive.allReduce(1, MPI.SUM));
        return alive;
    }

    static Intercomm spawn(Intracomm parents, int count, Class<?> type, String method) throws MPIException {
        String[] arguments = {"-XX:TieredStopAtLevel=1", Scenarios.class.getName(), type.getName(), method};
        return parents.spawn(Launch.java(), arguments, count, MPI.INFO_NULL, 0, null);
    }

    static Intercomm parents() throws MPIException {
        Intercomm parents = Intercomm.getParent();
        parents.setErrhandler(MPI.ERRORS_RETURN);
        return parents;
    }
}
