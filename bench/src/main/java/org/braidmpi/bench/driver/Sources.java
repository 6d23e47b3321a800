package org.braidmpi.bench.driver;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The Java programs that are resources, because no module could compile them or they must be run from source. */
final class Sources {
    private Sources() {}

    /** A copy, alone in its folder, that lasts as long as this process. */
    static Path copyOf(String name) throws IOException {
        Path folder = Files.createTempDirectory("braid-bench");
        Path file = folder.resolve(name);
        folder.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
        try (InputStream text = Sources.class.getResourceAsStream("/org/braidmpi/bench/twin/" + name)) {
            Files.copy(Objects.requireNonNull(text), file);
        }
        return file;
    }
}
