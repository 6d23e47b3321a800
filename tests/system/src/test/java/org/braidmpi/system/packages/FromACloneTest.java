package org.braidmpi.system.packages;

import static org.braidmpi.system.packages.ArchiveTest.VERSION;
import static org.braidmpi.system.packages.ArchiveTest.assertHelloRan;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Manual;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A user who is not root follows docs/install.md: clones the source from a git URL, runs the example, installs the
 * artifacts in a repository of their own, and builds projects on them.
 */
@Tag(Lab.TAG)
@Timeout(600)
class FromACloneTest {
    private static final String PAGE = "docs/install.md";
    private static final String MAVEN = "As a Maven dependency";
    private static final String POM = """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
          <properties><maven.compiler.release>17</maven.compiler.release></properties>
          <dependencies>%s</dependencies>
          <build>
            <finalName>app</finalName>
            <plugins>
              <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
              <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
              <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version></plugin>
              <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
              <plugin>
                <artifactId>maven-shade-plugin</artifactId><version>3.6.0</version>
                <executions><execution><goals><goal>shade</goal></goals></execution></executions>
                <configuration>
                  <outputFile>target/fat.jar</outputFile>
                  <transformers>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                      <mainClass>Hello</mainClass>
                    </transformer>
                  </transformers>
                </configuration>
              </plugin>
            </plugins>
          </build>
        </project>
        """;

    private static OrdinaryUser user;
    private static RepositoryServer server;
    private static Outcome firstCommand;

    @BeforeAll
    @Timeout(1200)
    static void cloneAndInstall() throws IOException {
        Lab.requireProgram("git");
        Lab.requireProgram("mvn");
        user = new OrdinaryUser();
        server = new RepositoryServer();
        write(user.home.resolve(".m2/settings.xml"), server.settings());
        // Maven takes the home folder from the system's list of users, and splits its options at blanks.
        write(
                user.home.resolve(".mavenrc"),
                "set -- -s \"$HOME/.m2/settings.xml\" \"-Dmaven.repo.local=$HOME/.m2/repository\" \"$@\"\n");
        Path origin = user.home.resolve("origin.git");
        String snapshot = "git init -q --bare \"$0\"; export GIT_DIR=\"$0\" GIT_WORK_TREE=.; git add -A;"
                + " git -c user.name=test -c user.email=test@localhost commit -qm snapshot";
        Launch.command("sh", "-ec", snapshot, origin.toString())
                .in(Lab.checkout())
                .run()
                .assertSucceeded();
        user.give(user.home);

        firstCommand = shell(Manual.blocks(PAGE, "From a clone", "sh").get(0))
                .env("URL", "file://" + origin)
                .run()
                .assertSucceeded();
        shell("cd braid\n" + Manual.blocks(PAGE, MAVEN, "sh").get(0)).run().assertSucceeded();
    }

    @AfterAll
    static void remove() {
        if (server != null) {
            server.close();
        }
        if (user != null) {
            user.close();
        }
    }

    @Test
    void theFirstCommandBuildsBraidAndRunsTheExample() {
        assertHelloRan(firstCommand.assertErrHas("braid: building in"));
    }

    @Test
    void anotherUserInAnotherFolderBuildsTheSameArchive() throws IOException {
        Path theirs = user.home.resolve("braid/target").resolve(ArchiveTest.ARCHIVE.getFileName());
        assertEquals(-1, Files.mismatch(ArchiveTest.ARCHIVE, theirs), "if this checkout has old output, run mvn clean");
    }

    @ParameterizedTest
    @CsvSource({"braid,mpi/Comm", "braid-mpj,mpi/User_function", "braid-mpi-junit,org/braidmpi/junit/MpiTest"})
    void anArtifactHasSourcesAndJavadoc(String artifact, String type) throws IOException {
        Path folder = user.home.resolve(".m2/repository/org/braidmpi/" + artifact + "/" + VERSION);
        for (var kind :
                Map.of("", ".class", "-sources", ".java", "-javadoc", ".html").entrySet()) {
            try (ZipFile jar = new ZipFile(folder.resolve(artifact + "-" + VERSION + kind.getKey() + ".jar")
                    .toFile())) {
                assertNotNull(jar.getEntry(type + kind.getValue()), jar.getName());
            }
        }
    }

    @Test
    void aProjectWithOneDependencyRunsAsAPlainJarAndAsAFatOne() throws IOException {
        Path project = project("program", Manual.blocks(PAGE, MAVEN, "xml").get(0));
        write(
                project.resolve("src/main/java/Hello.java"),
                Files.readString(Lab.checkout().resolve("examples/Hello.java")));
        user.give(project);
        assertHelloRan(
                shell("mvn -q package\n" + Manual.blocks(PAGE, MAVEN, "sh").get(1))
                        .in(project)
                        .run());
        for (String btl : List.of("sm", "tcp")) {
            assertHelloRan(shell("mpirun -n 4 --mca btl " + btl + " java -jar target/fat.jar")
                    .in(project)
                    .run());
        }
        try (ZipFile fat = new ZipFile(project.resolve("target/fat.jar").toFile())) {
            byte[] providers = fat.getInputStream(fat.getEntry("META-INF/services/org.braidmpi.bml.btl.BtlProvider"))
                    .readAllBytes();
            assertTrue(new String(providers, StandardCharsets.UTF_8).contains("OpenibProvider"));
        }
    }

    @Test
    void aProjectWithItsOwnAsmAndDisruptorTestsOnSeveralRanks() throws IOException {
        String old = """
            <dependency><groupId>com.lmax</groupId><artifactId>disruptor</artifactId>
              <version>3.4.4</version></dependency>
            <dependency><groupId>org.ow2.asm</groupId><artifactId>asm</artifactId><version>4.1</version></dependency>
            """;
        String heading = "Testing MPI programs";
        Path project = user.home.resolve("tests");
        String pom = Manual.blocks("docs/testing.md", heading, "xml").get(0);
        write(project.resolve("pom.xml"), pom);
        write(
                project.resolve("src/test/java/SumTest.java"),
                Manual.blocks("docs/testing.md", heading, "java").get(0));
        user.give(project);
        Outcome exact = shell("mvn -B -ntp test").in(project).run().assertSucceeded();
        assertTrue(exact.out().contains("Tests run: 2, Failures: 0, Errors: 0, Skipped: 0"), exact::toString);

        write(project.resolve("pom.xml"), pom.replace("<dependencies>", "<dependencies>" + old));
        write(project.resolve("src/test/java/OwnLibrariesTest.java"), """
            import static org.junit.jupiter.api.Assertions.*;

            class OwnLibrariesTest {
                @org.braidmpi.junit.MpiTest(processes = true)
                void neitherSideSeesTheOthers(mpi.Intracomm world) throws Exception {
                    assertTrue(com.lmax.disruptor.LifecycleAware.class.isInterface());
                    assertThrows(NoSuchFieldException.class, () -> org.objectweb.asm.Opcodes.class.getField("ASM5"));
                    // Binding libibverbs is what Braid uses ASM for.
                    assertNotNull(org.braidmpi.btl.openib.verbs.NativeVerbs.load());
                    world.barrier();
                }
            }
            """);
        user.give(project);
        PortabilityTest.requireLibibverbs();
        Outcome build = shell("mvn -B -ntp test").in(project).run().assertSucceeded();
        assertTrue(build.out().contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: 0"), build::toString);
    }

    private static Path project(String name, String dependencies) throws IOException {
        Path project = user.home.resolve(name);
        write(project.resolve("pom.xml"), POM.formatted(dependencies));
        return project;
    }

    /** The umask and the time zone are unusual, as they must leave no trace in the archive. */
    private static Launch shell(String script) {
        return user.shell("umask 077; PATH=\"$HOME/braid/bin:$PATH\"\n" + script)
                .env("TZ", "Asia/Kathmandu")
                .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1")
                .limit(Duration.ofSeconds(500));
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
