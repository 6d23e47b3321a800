package org.braidmpi.system.packages;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Manual;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The archive, unpacked outside the checkout and made read-only, in the hands of a user who is not root. */
class ArchiveTest {
    static final String VERSION = System.getProperty("braid.test.version");
    static final String NAME = "braid-" + VERSION;
    static final Path ARCHIVE = Lab.checkout().resolve("target/" + NAME + ".tar.gz");

    private static OrdinaryUser user;
    private static Path installed;

    @BeforeAll
    static void unpack() throws IOException {
        user = new OrdinaryUser();
        Path opt = Files.createDirectory(user.home.resolve("opt"));
        Launch.command("sh", "-ec", "tar -xzf \"$0\"; chmod -R a-w .; chmod a+rx .", ARCHIVE.toString())
                .in(opt)
                .run()
                .assertSucceeded();
        installed = opt.resolve(NAME);
    }

    @AfterAll
    static void remove() {
        if (user != null) {
            user.close();
        }
    }

    static void assertHelloRan(Outcome job) {
        assertTrue(job.assertSucceeded().out().contains("All tokens: [6, 0, 1, 3]"), job::toString);
    }

    @Test
    void runsTheExampleFromAReadOnlyFolderWithNoHomeAndOnlyAJdk() {
        Outcome job = user.shell("PATH=/nonexistent HOME=/nonexistent bin/mpirun -n 4 examples/Hello.java")
                .in(installed)
                .run();
        assertHelloRan(job);
        assertEquals("", job.err());
    }

    @Test
    void itHasTheJavadocOfBothPackages() {
        for (String page : List.of("index", "org/braidmpi/Communicator", "mpi/Comm")) {
            assertTrue(Files.exists(installed.resolve("docs/javadoc/" + page + ".html")), page);
        }
    }

    @Tag(Lab.SLOW)
    @Test
    void aModularProgramIsLinkedAsTheManualSays() {
        String program = """
package demo;
public class Main {
    record Pair(int a, long b) {}
    public static void main(String[] args) {
        try (var job = org.braidmpi.Braid.start()) {
            var pairs = job.world().allGather(new Pair(job.world().rank(), 7));
            System.out.println(pairs + " " + job.getClass().getModule());
        }
    }
}
""";
        String compile = "printf %s \"$PROGRAM\" >Main.java\n"
                + "echo 'module app { requires org.braidmpi; opens demo to org.braidmpi; }' >module-info.java\n"
                + "PATH='" + installed + "/bin:" + System.getProperty("java.home") + "/bin':$PATH\n"
                + "javac -p \"$(braid classpath)\" -d app module-info.java Main.java\n";
        Outcome job = user.shell(compile
                        + Manual.blocks("docs/install.md", "As a module", "sh").get(0))
                .env("PROGRAM", program)
                .run();
        assertEquals(
                Collections.nCopies(2, "[Pair[a=0, b=7], Pair[a=1, b=7]] module org.braidmpi"),
                job.assertSucceeded().sortedLines());
    }

    @Test
    void aLinkToALinkToACommandWorks() {
        Outcome shown = user.shell("ln -s opt/" + NAME + "/bin/mpiexec start; ./start --version")
                .run();
        assertEquals("mpirun (Braid) " + VERSION + "\n", shown.assertSucceeded().out());
    }

    @Tag(Lab.SLOW)
    @Test
    void theManualsStepsWork() throws IOException {
        user.give(Files.copy(ARCHIVE, user.home.resolve(ARCHIVE.getFileName())));
        assertHelloRan(user.shell(Manual.blocks("docs/install.md", "From the archive", "sh")
                        .get(0))
                .run());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        mpirun --oversub             | --oversubscribe
        mpiexec --mca pml_eager_l    | pml_eager_limit
        mpjrun.sh -mach              | -machinesfile
        mpjrun.sh -dev ni            | niodev
        mpirun --debug               | --debug-rank
        braid top --on               | --once
        braid cla                    | classpath
        braid info --mark            | --markdown
        mpirun -n 4 Hel              | ''
        """)
    void bashCompletes(String line, String expected) {
        String ask = "COMP_WORDS=(" + line + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); set +e;"
                + " $(complete -p $COMP_WORDS | sed 's/.*-F //; s/ .*//'); echo \"${COMPREPLY[@]}\"";
        assertEquals(expected, inTheManualsShell(ask).out().strip());
    }

    @Tag(Lab.TAG)
    @Test
    void manFindsThePagesAndRendersThemWithoutWarning() {
        Lab.requireProgram("man");
        String mpirun = man("mpirun");
        Stream.of(Option.values()).forEach(option -> assertTrue(mpirun.contains(String.join(", ", option.names()))));
        assertEquals(mpirun, man("mpiexec"));
        assertTrue(man("mpijavac").contains("--showme"));
        assertTrue(man("mpjrun.sh").contains("-machinesfile"));
        String braid = man("braid");
        assertTrue(braid.contains("braid bench") && braid.contains("braid top [--once]"), braid);
        assertTrue(man("braid-settings").contains("pml_eager_limit (bytes)"));
    }

    @Test
    void itServesAsMpjHome() {
        String script = """
            export MPJ_HOME=$(dirname "$(dirname "$(command -v mpjrun.sh)")")
            cd "$(mktemp -d)" && trap 'rm -r "$PWD"' EXIT
            echo 'import mpi.*; class Size { public static void main(String[] args) {
              MPI.Init(args); System.out.println(MPI.COMM_WORLD.Size()); MPI.Finalize(); } }' >Size.java
            "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -cp ".:$MPJ_HOME/lib/mpj.jar" Size.java
            "$MPJ_HOME/bin/mpjrun.sh" -np 2 Size
            """;
        assertTrue(inTheManualsShell(script).out().endsWith("2\n2\n"));
    }

    @Test
    void theRanksJarHidesNoLibraryOfAProgramButJnr() throws IOException {
        try (ZipFile jar = new ZipFile(installed.resolve("lib/braid.jar").toFile())) {
            assertEquals(
                    List.of(),
                    jar.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.endsWith(".class")
                                    && !name.matches("(mpi|org/braidmpi|jnr|com/kenai)/.*|module-info.class"))
                            .toList());
        }
    }

    private static String man(String page) {
        Outcome shown =
                inTheManualsShell((page.startsWith("mpi") ? "export MANPATH=\"$PWD/share/man\"" : "unset MANPATH")
                        + "; LC_ALL=C.UTF-8 MANWIDTH=100 man --warnings " + page);
        assertEquals("", shown.err());
        return shown.out();
    }

    private static Outcome inTheManualsShell(String script) {
        return user.shell(Manual.blocks("docs/install.md", "From the archive", "bash")
                                .get(0)
                        + script)
                .in(installed)
                .run()
                .assertSucceeded();
    }
}
