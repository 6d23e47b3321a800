package org.braidmpi.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The examples on ranks that are threads. Those that have a serial run compare with it themselves, and throw. */
class ExamplesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Hello      | 1 | All tokens: [0]
            Hello      | 4 | All tokens: [6, 0, 1, 3]
            Pi         | 3 | pi is about 3.14159265358
            TaskFarm   | 1 | 78498 primes below 1000000
            TaskFarm   | 3 | 78498 primes below 1000000
            SampleSort | 1 | Sorted 100000 keys
            SampleSort | 5 | Sorted 500000 keys
            Particles  | 1 | Census[count=12000,
        Sweep      | 3 | Best at 39 degrees: 79 m
        KMeans     | 3 | Centre near 10, 10
            KMeans     | 4 | Centre near 0, 10
            """)
    void printsItsResult(String example, int ranks, String expected) {
        String out = run(example, ranks);
        assertTrue(out.contains(expected), out);
    }

    @Test
    void theStencilWritesTheSameFileFromAnyTiling(@TempDir Path folder) throws IOException {
        Path serial = folder.resolve("serial");
        Path tiled = Files.write(folder.resolve("tiled"), new byte[100_000]);
        run("Stencil", 1, serial.toString());
        assertTrue(run("Stencil", 6, tiled.toString()).contains("from 3 x 2 tiles"));
        assertEquals(100 * 100 * Double.BYTES, Files.size(tiled));
        assertEquals(-1, Files.mismatch(serial, tiled));
    }

    @Test
    void particlesEndAlikeOnAnyNumberOfRanks() {
        String serial = run("Particles", 1);
        assertTrue(serial.contains("each with its owner: true"), serial);
        assertEquals(serial, run("Particles", 2));
        assertEquals(serial, run("Particles", 5));
    }

    @Test
    void theHeatSolverRestartsOnAnotherNumberOfRanks(@TempDir Path folder) throws IOException {
        String whole = folder.resolve("whole").toString();
        String inParts = folder.resolve("parts").toString();
        run("Heat", 4, inParts, "70");
        assertEquals(run("Heat", 1, whole, "150"), run("Heat", 3, inParts, "80"));
        assertEquals(120 * 120 * Double.BYTES, Files.size(Path.of(whole)));
        assertEquals(-1, Files.mismatch(Path.of(whole), Path.of(inParts)));
    }

    private static String run(String example, int ranks, String... arguments) {
        PrintStream usual = System.out;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        System.setOut(new PrintStream(out));
        try {
            ThreadRanks.run(ranks, () -> {
                try {
                    Class.forName(example).getMethod("main", String[].class).invoke(null, (Object) arguments);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            });
        } finally {
            System.setOut(usual);
        }
        return out.toString();
    }
}
