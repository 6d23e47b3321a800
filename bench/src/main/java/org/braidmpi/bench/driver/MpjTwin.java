package org.braidmpi.bench.driver;

import java.io.File;
import java.util.List;
import org.braidmpi.launcher.jvm.Dialect;
import org.braidmpi.launcher.jvm.Installation;

/** The benchmark in the dialect of MPJ Express, which is a source file. */
public final class MpjTwin {
    public static final List<String> OPERATIONS = List.of(
            "pingpong",
            "stream",
            "barrier",
            "bcast",
            "reduce",
            "allreduce",
            "gather",
            "scatter",
            "allgather",
            "alltoall");

    static final String FILE = "MpjWorker.java";

    private MpjTwin() {}

    static String classPath() {
        return Dialect.MPJ.classPath() + File.pathSeparator + Installation.lib().resolve(Installation.TOOLS_JAR);
    }
}
