package org.braidmpi.bench.driver;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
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

    private static final String FILE = "MpjWorker.java";

    private MpjTwin() {}

    static String classPath() {
        return Dialect.MPJ.classPath() + File.pathSeparator + Installation.lib().resolve(Installation.TOOLS_JAR);
    }

    /** A copy that lasts as long as this process. */
    static Path source() throws IOException {
        Path folder = Files.createTempDirectory("braid-bench");
        Path file = folder.resolve(FILE);
        folder.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
        try (InputStream text = MpjTwin.class.getResourceAsStream("/org/braidmpi/bench/twin/" + FILE)) {
            Files.copy(Objects.requireNonNull(text), file);
        }
        return file;
    }
}
