package org.braidmpi.launcher.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.Words;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavaCommandTest {
    @TempDir
    File folder;

    private List<String> complete(String line, Map<String, String> environment) {
        Settings plain = Settings.DEFAULTS.with("jvm_tuning", false).with("jvm_class_archive", false);
        List<String> words = new RankJvm(environment, folder, plain)
                .complete(JavaCommand.parse(Words.split(line), folder), 1, 1, true, folder);
        return words.stream()
                .skip(1)
                .map(word -> word.replace(Installation.rankClassPath(), "BRAID"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "java Main -cp x | -cp BRAID:. Main -cp x",
                "java -classpath a:b/* -ea Main | -ea -cp BRAID:a:b/* Main",
                "java --add-opens m/p=n --class-path=a Main | --add-opens=m/p=n -cp BRAID:a Main",
                "java -p mods -m m/Main | --module-path=mods:BRAID -m m/Main",
                "java @arguments x | -Dk=v -cp BRAID:lib Main x",
                "java -jar missing.jar | -jar missing.jar"
            })
    void braidIsAddedToTheClassPath(String given, String completed) throws IOException {
        Files.writeString(folder.toPath().resolve("arguments"), "# all\n-Dk=v -cp \"lib\"\nMain # last\n");
        assertEquals(Words.split(completed), complete(given, Map.of()));
    }

    @Test
    void theVariableIsUsedAndABraidThatIsThereIsNotAddedAgain() throws IOException {
        assertEquals(List.of("-cp", "BRAID:lib", "Main"), complete("java Main", Map.of("CLASSPATH", "lib")));
        Path own = Files.createDirectories(folder.toPath().resolve("own/org/braidmpi/rte/bootstrap"));
        Files.createFile(own.resolve("Bootstrap.class"));
        assertEquals(List.of("-cp", "own", "Main"), complete("java -cp own Main", Map.of()));
    }

    @Test
    void otherCommandsAreLeftAlone() {
        assertNull(JavaCommand.parse(List.of("java", "-version"), folder));
        assertNull(JavaCommand.parse(List.of("python", "Main.java"), folder));
    }

    @Test
    void tuningYieldsToTheUsersChoices() {
        assertEquals(
                List.of(
                        "-XX:+UseParallelGC",
                        "-XX:NewSize=8m",
                        "-XX:ParallelGCThreads=8",
                        "-XX:CICompilerCount=4",
                        "-XX:MaxRAMPercentage=12.5",
                        "-XX:ErgoHeapSizeLimit=1024m",
                        "-XX:-UsePerfData"),
                RankJvm.tuning("", 4, 32, 8L << 30));
        assertTrue(RankJvm.tuning("", 1, 1, Long.MAX_VALUE).contains("-XX:ErgoHeapSizeLimit=29696m"));
        assertEquals(
                List.of(),
                RankJvm.tuning(" -XX:+UseZGC -XX:ActiveProcessorCount=2 -Xmx1g -XX:+UsePerfData", 4, 32, 1L << 30));
    }
}
