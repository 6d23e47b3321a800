package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.braidmpi.system.harness.Launch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --preload-files} on one host. {@code SshTest} ships files between hosts. */
class PreloadTest {
    @TempDir
    Path folder;

    @Test
    void aFileThatIsNamedTwiceArrivesOnce() throws IOException {
        Path file = input("a");
        assertEquals("a", show(file + "," + file).run().assertSucceeded().out());
    }

    @Test
    void twoFilesWithOneNameAreRefused() throws IOException {
        Path one = input("a");
        Path other = input("b");
        show(one + "," + other).run().assertFailed(2, one + " and " + other, "the same name");
    }

    @Test
    void anEmptyFolderArrives() throws IOException {
        Files.createDirectories(folder.resolve("run/results"));
        Launch.mpirun("-n", "1", "--preload-files", folder.resolve("run").toString(), "test", "-d", "run/results")
                .run()
                .assertSucceeded();
    }

    private Path input(String text) throws IOException {
        return Files.writeString(Files.createDirectory(folder.resolve(text)).resolve("input"), text);
    }

    private static Launch show(String files) {
        return Launch.mpirun("-n", "1", "--preload-files", files, "cat", "input");
    }
}
