package org.braidmpi.bench.driver;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.bench.cases.Benchmark;

/** Builds the C twin with a peer's compiler, and keeps it in the user's cache. */
final class Twin {
    private static final String RESOURCES = "/org/braidmpi/bench/twin/";

    private Twin() {}

    static boolean has(String name) {
        return Twin.class.getResource(RESOURCES + name + ".c") != null;
    }

    static Path build(Path compiler, String version) throws IOException, InterruptedException {
        Map<String, String> sources = sources();
        String nativeFlag = System.getProperty("os.arch").equals("amd64") ? "-march=native" : "-mcpu=native";
        List<String> command = new ArrayList<>(List.of(compiler.toString(), "-O3", nativeFlag));
        Path program = cache().resolve("twin-" + digest(command + version + ThisHost.name() + sources));
        if (Files.isExecutable(program)) {
            return program;
        }
        Path folder = Files.createTempDirectory(cache(), "build");
        try {
            for (Map.Entry<String, String> source : sources.entrySet()) {
                Path file = Files.writeString(folder.resolve(source.getKey()), source.getValue());
                if (source.getKey().endsWith(".c")) {
                    command.add(file.toString());
                }
            }
            command.addAll(List.of("-o", folder.resolve("twin").toString(), "-lm", "-pthread"));
            // A relocated Open MPI remembers the compiler of the machine that built it.
            Session.outputOf(command, Map.of("OMPI_CC", System.getenv().getOrDefault("OMPI_CC", "cc")));
            return Files.move(folder.resolve("twin"), program, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            for (String name : sources.keySet()) {
                Files.deleteIfExists(folder.resolve(name));
            }
            Files.deleteIfExists(folder.resolve("twin"));
            Files.delete(folder);
        }
    }

    private static Map<String, String> sources() throws IOException {
        List<String> names =
                new ArrayList<>(List.of("twin.h", "onesided.h", "columns.h", "harness.c", "payload.c", "pace.c"));
        Stream.of(Benchmark.values(), Program.values())
                .flatMap(Arrays::stream)
                .map(Object::toString)
                .filter(Twin::has)
                .forEach(name -> names.add(name + ".c"));
        Map<String, String> sources = new TreeMap<>();
        for (String name : names) {
            try (InputStream in = Objects.requireNonNull(Twin.class.getResourceAsStream(RESOURCES + name))) {
                sources.put(name, new String(in.readAllBytes(), StandardCharsets.UTF_8));
            }
        }
        return sources;
    }

    private static Path cache() throws IOException {
        String given = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path base = given.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(given);
        return Files.createDirectories(base.resolve("braid").resolve("bench"));
    }

    private static String digest(String text) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(hash, 0, 8);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
