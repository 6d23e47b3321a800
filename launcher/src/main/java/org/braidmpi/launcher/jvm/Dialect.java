package org.braidmpi.launcher.jvm;

import org.jspecify.annotations.Nullable;

/** The two APIs. Both own the package {@code mpi}, so each has a jar that holds all that a rank needs. */
public enum Dialect {
    MPI("Open MPI's Java bindings", "braid classpath"),
    MPJ("MPJ Express", "braid classpath --mpj");

    private final String origin;
    private final String command;

    Dialect(String origin, String command) {
        this.origin = origin;
        this.command = command;
    }

    public String classPath() {
        return this == MPI
                ? Installation.rankClassPath()
                : Installation.lib().resolve(Installation.MPJ_JAR).toString();
    }

    /** The dialect that alone has such a method in its class MPI or its communicators; null if both have it. */
    static @Nullable Dialect ofMethod(String name) {
        return switch (name) {
            case "Init", "Finalize", "queryThread", "clone", "equals", "hashCode", "toString", "getClass", "<init>" ->
                null;
            case "InitThread" -> MPI;
            case "initThread", "isMainThread" -> MPJ;
            default -> Character.isUpperCase(name.charAt(0)) ? MPJ : MPI;
        };
    }

    String origin() {
        return origin;
    }

    String command() {
        return command;
    }
}
