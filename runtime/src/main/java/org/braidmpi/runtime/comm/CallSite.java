package org.braidmpi.runtime.comm;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the line of the user's program that called MPI. */
public final class CallSite {
    private static final List<String> LIBRARY = List.of(
            "mpjbuf.",
            "java.",
            "jdk.",
            "sun.",
            "org.braidmpi.base.",
            "org.braidmpi.datatype.",
            "org.braidmpi.rte.",
            "org.braidmpi.bml.",
            "org.braidmpi.btl.",
            "org.braidmpi.pml.",
            "org.braidmpi.collectives.",
            "org.braidmpi.osc.",
            "org.braidmpi.runtime.");

    private CallSite() {}

    /** The innermost frame outside Braid and the JDK, or null. */
    public static @Nullable StackTraceElement in(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (!isLibrary(frame)) {
                return plain(frame);
            }
        }
        return null;
    }

    /** Without loader and module, which the JDK prints for another thread's frames but not for the present one's. */
    public static StackTraceElement plain(StackTraceElement frame) {
        return new StackTraceElement(
                frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
    }

    /** The name of the method of the API that the program called. */
    public static String callIn(StackTraceElement[] stack) {
        String call = "MPI";
        for (StackTraceElement frame : stack) {
            if (!isLibrary(frame)) {
                break;
            } else if (isApi(frame)) {
                call = frame.getMethodName().equals("<init>")
                        ? "new "
                                + frame.getClassName()
                                        .substring(frame.getClassName().lastIndexOf('.') + 1)
                        : frame.getMethodName();
            }
        }
        return call;
    }

    private static boolean isLibrary(StackTraceElement frame) {
        return isApi(frame) || LIBRARY.stream().anyMatch(frame.getClassName()::startsWith);
    }

    /**
     * Whether the frame is in the package {@code mpi} or {@code org.braidmpi} itself. Below the first lie programs'
     * own.
     */
    public static boolean isApi(StackTraceElement frame) {
        String ofPackage =
                frame.getClassName().substring(0, frame.getClassName().lastIndexOf('.') + 1);
        return ofPackage.equals("mpi.") || ofPackage.equals("org.braidmpi.");
    }

    /** A line to append to a message about the present call, or nothing. */
    public static String here() {
        return of(new Throwable());
    }

    /** As {@link #here}, for the place where something was thrown. */
    public static String of(Throwable thrown) {
        StackTraceElement frame = in(thrown.getStackTrace());
        return frame == null ? "" : "\n    at " + frame;
    }
}
