package org.braidmpi.bench.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;
import org.braidmpi.launcher.jvm.SourceProgram;
import org.jspecify.annotations.Nullable;

/** MPJ Express itself, on its default device, where ranks are threads of one JVM. It takes no commands, nor turns. */
public final class MpjExpress {
    private static final String NAME = "mpj-express";
    private static final String DEBIANS_HOME = "/usr/share/mpj";
    /** Debian's jars need it, but do not name it. */
    private static final String DEBIANS_LOG4J = "-Xbootclasspath/a:/usr/share/java/log4j-1.2.jar";

    private static final String PROGRAM = "MpjPingPong";

    private final Path home;
    private final String java;
    private final Path classes;

    private MpjExpress(Path home, String java, Path classes) {
        this.home = home;
        this.java = java;
        this.classes = classes;
    }

    /** Null unless it is installed in MPJ_HOME, or by Debian. */
    public static @Nullable MpjExpress find(Contenders field) throws IOException {
        for (String folder : List.of(System.getenv().getOrDefault("MPJ_HOME", DEBIANS_HOME), DEBIANS_HOME)) {
            Path home = Path.of(folder);
            if (Files.exists(home.resolve("lib/starter.jar"))) {
                Path source = Sources.copyOf(PROGRAM + ".java");
                Path classes = Objects.requireNonNull(source.getParent());
                classes.resolve(PROGRAM + ".class").toFile().deleteOnExit();
                String library = home.resolve("lib/mpj.jar").toString();
                if (SourceProgram.compiler().run(null, null, null, "-nowarn", "-cp", library, source.toString()) == 0) {
                    return new MpjExpress(home, field.java(), classes);
                }
            }
        }
        return null;
    }

    /** The cell of a ping-pong, with one more series. */
    public Cell addTo(Cell cell, Budget budget) throws InterruptedException {
        List<String> command = List.of(
                java,
                "-jar",
                home.resolve("lib/starter.jar").toString(),
                "-np",
                "2",
                "-cp",
                classes.toString(),
                "-wdir",
                classes.toString(),
                PROGRAM,
                String.valueOf(cell.subject().size()),
                String.valueOf(budget.warmMillis()));
        List<Series> series = new ArrayList<>(cell.series());
        Map<String, String> failures = new LinkedHashMap<>(cell.failures());
        Map<String, String> variables = Map.of("MPJ_HOME", home.toString(), "JAVA_TOOL_OPTIONS", DEBIANS_LOG4J);
        try (Session session = new Session(command, variables, budget.patienceSeconds())) {
            series.add(new Series(NAME, List.of(session.reply().getOrDefault("value", 0.0)), Map.of()));
        } catch (IOException e) {
            failures.put(NAME, String.valueOf(e.getMessage()));
        }
        return new Cell(cell.subject(), cell.unit(), series, failures);
    }
}
