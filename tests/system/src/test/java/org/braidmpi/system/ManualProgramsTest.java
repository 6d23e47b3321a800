package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each program of a page with the command that follows it, and compares the output with the page's. */
class ManualProgramsTest {
    private static final Pattern EXAMPLE =
            Pattern.compile("```java\n(.*?)```\n\n```console\n\\$ mpirun ([^\n]*)\n(.*?)```", Pattern.DOTALL);

    @Tag(Lab.SLOW)
    @Test
    void tutorial(@TempDir Path folder) throws IOException {
        run("tutorial.md", folder);
    }

    @Tag(Lab.SLOW)
    @Test
    void packageMpi(@TempDir Path folder) throws IOException {
        run("package-mpi.md", folder);
    }

    @Test
    void theReadmesProgram(@TempDir Path folder) throws IOException {
        String readme = Files.readString(Lab.checkout().resolve("README.md"));
        Files.writeString(
                folder.resolve("Ring.java"), readme.split("```java")[1].split("```")[0]);
        assertEquals(
                List.of("Particle[x=0.5, y=1.5, id=0] 1.0", "Particle[x=0.5, y=1.5, id=1] 1.0"),
                Launch.mpirun("-n", "2", "Ring.java")
                        .in(folder)
                        .run()
                        .assertSucceeded()
                        .sortedLines());
    }

    @Test
    void fromOpenMpi(@TempDir Path folder) throws IOException {
        run("from-open-mpi.md", folder);
    }

    @Tag(Lab.SLOW)
    @Test
    void fromMpjExpress(@TempDir Path folder) throws IOException {
        run("from-mpj-express.md", folder);
    }

    private static void run(String page, Path folder) throws IOException {
        String text = Files.readString(Lab.checkout().resolve("docs/" + page));
        Matcher example = EXAMPLE.matcher(text);
        int found = 0;
        for (; example.find(); found++) {
            String[] words = example.group(2).split(" ");
            Files.writeString(folder.resolve(words[words.length - 1]), example.group(1));
            assertEquals(
                    example.group(3).lines().sorted().toList(),
                    Launch.mpirun(words).in(folder).run().assertSucceeded().sortedLines());
        }
        assertEquals(text.split("```java").length - 1, found, "every program needs its command and output");
    }
}
