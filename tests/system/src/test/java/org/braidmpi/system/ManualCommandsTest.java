package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.GivenSettings;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Manual;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The commands in the manual's code blocks. Those that need only the checkout are run. The others need a cluster, the
 * reader's files or minutes, so only what they name is looked up.
 */
class ManualCommandsTest {
    private static final Pattern COMMAND = Pattern.compile(
            "(?:\\$ )?(?:[A-Z_]+=\\S+ )*(?:bash )?((?:mpirun|mpiexec|mpijavac|braid|mvn|bin/\\S+|\\.ci/\\S+)(?: .*)?)");
    private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\"[^\"]*\"|\\S)+");
    private static final List<String> ENDS_A_COMMAND = List.of("#", "|", "&", "&&", ";", "<", ">", "2>&1");
    private static final Map<String, String> HELP = new HashMap<>();

    record Command(String page, List<String> words) {
        String program() {
            return words.get(0).replaceFirst("^bin/", "");
        }

        List<String> arguments() {
            return words.subList(1, words.size());
        }

        boolean startsAJob() {
            return program().matches("mpirun|mpiexec");
        }

        @Override
        public String toString() {
            return page + ": " + String.join(" ", words);
        }
    }

    static List<Command> commands() {
        List<Command> commands = new ArrayList<>();
        for (String page : Manual.pages()) {
            Manual.blocks(page).stream()
                    .filter(block -> block.language().matches("|sh|bash|console"))
                    .flatMap(block -> block.text().replace("\\\n", " ").lines())
                    .map(line -> COMMAND.matcher(line.strip()))
                    .filter(line -> line.matches())
                    .forEach(line -> commands.add(new Command(page, words(line.group(1)))));
        }
        return commands;
    }

    static List<Command> runnable() {
        Set<List<String>> seen = new HashSet<>();
        return commands().stream()
                .filter(command -> needsOnlyTheCheckout(command) && seen.add(command.words()))
                .toList();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @MethodSource("runnable")
    void runs(Command command, @TempDir Path folder) throws IOException {
        Files.createSymbolicLink(folder.resolve("examples"), Lab.checkout().resolve("examples"));
        Launch.command(Launch.bin(command.program()))
                .with(command.arguments().toArray(String[]::new))
                .in(folder)
                .run()
                .assertSucceeded();
    }

    @Tag(Lab.SLOW)
    @Test
    void theReadmesProgramRuns(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(
                folder.resolve("Ring.java"),
                Manual.blocks("README.md", "Braid", "java").get(0));
        assertEquals(
                Stream.of(0, 1, 2)
                        .map(id -> "Particle[x=0.5, y=1.5, id=" + id + "] 1.5")
                        .toList(),
                Launch.mpirun("-n", "3", source.toString())
                        .run()
                        .assertSucceeded()
                        .sortedLines());
    }

    @ParameterizedTest
    @MethodSource("commands")
    void namesOnlyWhatExists(Command command) throws IOException {
        if (command.words().get(0).contains("/")) {
            assertTrue(
                    Files.isRegularFile(Lab.checkout().resolve(command.words().get(0))), command::toString);
        }
        for (String word : command.arguments()) {
            assertTrue(
                    !word.matches("examples/\\w+\\.java")
                            || Files.exists(Lab.checkout().resolve(word)),
                    word);
        }
        if (command.startsAJob()) {
            checkMpirun(command);
        } else if (command.program().equals("braid") && !command.arguments().isEmpty()) {
            checkBraid(command);
        } else if (command.program().equals("mvn")) {
            checkMaven(command);
        }
    }

    private static void checkMpirun(Command command) {
        if (command.arguments().contains("--app") || command.arguments().contains("-configfile")) {
            return;
        }
        for (Options.Given given :
                CommandLine.parse(command.arguments()).options().all(Option.MCA)) {
            Options alone = CommandLine.parse(
                            List.of("--mca", given.value(), given.operands().get(1), "program"))
                    .options();
            assertEquals(List.of(), new GivenSettings(alone, Map.of("HOME", "/nonexistent")).warnings());
        }
    }

    private static void checkBraid(Command command) {
        String help = HELP.computeIfAbsent(
                command.arguments().get(0),
                name -> Launch.braid(name, "--help").run().assertSucceeded().out());
        for (String word : command.arguments().subList(1, command.arguments().size())) {
            String flag = word.split("=")[0];
            if (flag.matches("--?[a-z].*") && !help.matches("(?s).*(?<![\\w-])" + flag + "(?![\\w-]).*")) {
                String nested =
                        command.arguments().get(0) + " " + command.arguments().get(1);
                String more = HELP.computeIfAbsent(
                        nested,
                        words -> Launch.braid(words.split(" "))
                                .with("--help")
                                .run()
                                .out());
                assertTrue(more.contains(flag), () -> flag + " is not in the help; " + command);
            }
        }
    }

    private static void checkMaven(Command command) throws IOException {
        String pom = Files.readString(Lab.checkout().resolve("pom.xml"));
        String before = "";
        for (String word : command.arguments()) {
            for (String name : word.replaceFirst("^(-P|-Dtest=)", "").split(",")) {
                if (before.equals("-pl")) {
                    assertTrue(pom.contains("<module>" + name + "</module>"), "no module " + name + "; " + command);
                } else if (word.startsWith("-P")) {
                    assertTrue(pom.contains("<id>" + name + "</id>"), "no profile " + name + "; " + command);
                } else if (word.startsWith("-Dtest=")) {
                    assertTrue(hasTest(name.split("#")[0]), "no test " + name + "; " + command);
                }
            }
            before = word;
        }
    }

    private static boolean hasTest(String name) throws IOException {
        var glob = Lab.checkout().getFileSystem().getPathMatcher("glob:**/" + name + ".java");
        Matcher module = Pattern.compile("<module>(.*)</module>")
                .matcher(Files.readString(Lab.checkout().resolve("pom.xml")));
        while (module.find()) {
            Path tests = Lab.checkout().resolve(module.group(1) + "/src/test/java");
            try (Stream<Path> files = Files.isDirectory(tests) ? Files.walk(tests) : Stream.empty()) {
                if (files.anyMatch(glob::matches)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Only options that are known to stay on this host, and to need no file, let a job run. */
    private static boolean needsOnlyTheCheckout(Command command) {
        String arguments = String.join(" ", command.arguments());
        String local = "-np? [1-8]|--check|--tag-output|--report-\\w+|--display-map|--mca btl (sm|tcp)(,self)?";
        return command.startsAJob()
                ? arguments.matches("((" + local + ") )*examples/\\w+\\.java|--help|--version")
                : command.program().equals("braid") && arguments.matches("info|classpath|--version|--help");
    }

    private static List<String> words(String line) {
        return WORD.matcher(line)
                .results()
                .map(word -> word.group())
                .takeWhile(word -> !ENDS_A_COMMAND.contains(word))
                .map(word -> word.replaceAll("['\"]", ""))
                .toList();
    }
}
