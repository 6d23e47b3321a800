package org.braidmpi.junit;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Objects;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.runtime.instance.RankSlot;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/** What one rank of a test does, as a thread or as a process. */
final class RankBody {
    private RankBody() {}

    static MpiTest annotationOf(Method method) {
        return AnnotationSupport.findAnnotation(method, MpiTest.class).orElseThrow();
    }

    static boolean isWorld(Class<?> parameterType) {
        return parameterType == Comm.class || parameterType == Intracomm.class || parameterType == Communicator.class;
    }

    /** Fills in the communicators among the arguments, which it may change. */
    static void run(Object instance, Method method, @Nullable Object[] arguments) throws Exception {
        MpiTest test = annotationOf(method);
        if (test.init()) {
            MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
            if (test.errorsReturn()) {
                MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
                MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
            }
        }
        Braid typedJob = null;
        for (int i = 0; i < arguments.length; i++) {
            if (method.getParameterTypes()[i] == Communicator.class) {
                typedJob = typedJob == null ? Braid.start() : typedJob;
                arguments[i] = typedJob.world();
            } else if (isWorld(method.getParameterTypes()[i])) {
                arguments[i] = test.init() && !test.processes() ? worldOfThisRank() : MPI.COMM_WORLD;
            }
        }
        ReflectionSupport.invokeMethod(method, instance, arguments);
        if (typedJob != null) {
            typedJob.close();
        }
        if (test.init() && !MPI.isFinalized()) {
            MPI.Finalize();
        }
    }

    /** Unlike MPI.COMM_WORLD, this knows its rank on a pool's thread too. The API has no way to make one. */
    private static Intracomm worldOfThisRank() throws ReflectiveOperationException {
        Constructor<Intracomm> bound =
                Intracomm.class.getDeclaredConstructor(org.braidmpi.runtime.comm.Communicator.class);
        bound.setAccessible(true);
        return bound.newInstance(
                Objects.requireNonNull(RankSlot.current().rank()).world());
    }
}
