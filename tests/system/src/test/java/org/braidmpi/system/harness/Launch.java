package org.braidmpi.system.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;

/**
 * A command that a test runs as a user would, usually the real {@code bin/mpirun}.
 *
 * <pre>{@code
 * Outcome job = Launch.mpirun("-n", "4").java(MyTest.Ring.class, "argument").run();
 * job.assertSucceeded();
 * }</pre>
 *
 * Each run has its own temporary and shared-memory folders, so that what it leaves behind is known to be its own.
 */
public final class Launch {
    private final List<String> command = new ArrayList<>();
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final List<String> javaOptions = new ArrayList<>();
    private final List<String> classPath = new ArrayList<>();
    private byte[] stdin = new byte[0];
    private Path folder;
    private String java = java();
    private Duration limit = Duration.ofSeconds(100);

    private Launch() {}

    public static Launch mpirun(String... arguments) {
        return command(bin("mpirun")).with(arguments);
    }

    public static Launch braid(String... arguments) {
        return command(bin("braid")).with(arguments);
    }

    public static Launch command(String... words) {
        return new Launch().with(words);
    }

    /** The short form of the usual case. */
    public static Outcome ranks(int count, Class<?> main, String... arguments) {
        return mpirun("-n", Integer.toString(count)).java(main, arguments).run();
    }

    public static String bin(String name) {
        return Lab.checkout().resolve("bin").resolve(name).toString();
    }

    public static String braidJar() {
        return Lab.checkout().resolve("dist/target/lib/braid.jar").toString();
    }

    /** The java that the tests run on. */
    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** The jar or folder that a class comes from. */
    public static String locationOf(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Appends words to the command. */
    public Launch with(String... words) {
        command.addAll(List.of(words));
        return this;
    }

    /** Puts words before the command, such as {@code unshare -m}. */
    public Launch under(List<String> words) {
        command.addAll(0, words);
        return this;
    }

    /** Options for the JVM of each later {@link #java(Class, String...)}. */
    public Launch javaOptions(String... options) {
        javaOptions.addAll(List.of(options));
        return this;
    }

    /** Each later {@link #java(Class, String...)} runs on Java 25. The test is skipped without it. */
    public Launch onNewerJava() {
        java = Lab.requireNewerJdk().resolve("bin/java").toString();
        return this;
    }

    /** Adds the jars or folders of these classes to the class path of each later {@link #java(Class, String...)}. */
    public Launch classPathOf(Class<?>... types) {
        Stream.of(types).map(Launch::locationOf).forEach(classPath::add);
        return this;
    }

    /** Adds braid.jar likewise, as a user does who starts java without mpirun. */
    public Launch withBraidJar() {
        classPath.add(0, braidJar());
        return this;
    }

    /** Appends a java command that runs this class's main, which may use JUnit's assertions, and {@code Seed}. */
    public Launch java(Class<?> main, String... arguments) {
        classPathOf(
                main,
                Seed.class,
                org.junit.jupiter.api.Assertions.class,
                org.opentest4j.AssertionFailedError.class,
                org.junit.platform.commons.util.StringUtils.class);
        with(java, "-Dseed=" + Seed.VALUE).with(javaOptions.toArray(String[]::new));
        return with("-cp", String.join(File.pathSeparator, new LinkedHashSet<>(classPath)), main.getName())
                .with(arguments);
    }

    /** Sets a variable, or with null removes it. */
    public Launch env(String name, String value) {
        variables.put(name, value);
        return this;
    }

    /** What standard input holds; or, with null, that it stays open for {@link Running#input}. */
    public Launch stdin(byte[] bytes) {
        stdin = bytes;
        return this;
    }

    /** The working folder. By default it is an empty one, in which a new file counts as left behind. */
    public Launch in(Path workingFolder) {
        folder = workingFolder;
        return this;
    }

    /** After this time, 100 s by default, the run is killed and the test fails. */
    public Launch limit(Duration time) {
        limit = time;
        return this;
    }

    public Running start() {
        try {
            return new Running(List.copyOf(command), variables, stdin, folder, limit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Outcome run() {
        try (Running running = start()) {
            return running.finish();
        }
    }
}
