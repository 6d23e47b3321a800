package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The examples as a newcomer runs them: source files given to mpirun. */
class ExamplesTest {
    private static final Path EXAMPLES = Lab.checkout().resolve("examples");

    @Test
    void theFirstCommandOfTheReadme() {
        assertEquals(
                List.of(
                        "All tokens: [6, 0, 1, 3]",
                        "Rank 0 of 4 got 6 from rank 3",
                        "Rank 1 of 4 got 0 from rank 0",
                        "Rank 2 of 4 got 1 from rank 1",
                        "Rank 3 of 4 got 3 from rank 2"),
                Launch.mpirun("-n", "4", EXAMPLES.resolve("Hello.java").toString())
                        .run()
                        .assertSucceeded()
                        .sortedLines());
    }

    @ParameterizedTest
    @MethodSource("others")
    @Tag(Lab.SLOW)
    void runsFromItsSource(Path source, @TempDir Path folder) {
        Launch launch = Launch.mpirun("-n", "4", source.toString());
        if (source.endsWith("Stencil.java") || source.endsWith("Heat.java")) {
            launch.with(folder.resolve("heat.bin").toString());
        }
        assertFalse(launch.run().assertSucceeded().out().isBlank());
    }

    static List<Path> others() throws IOException {
        try (Stream<Path> files = Files.list(EXAMPLES)) {
            return files.filter(file -> file.toString().endsWith(".java") && !file.endsWith("Hello.java"))
                    .sorted()
                    .toList();
        }
    }
}
