package org.braidmpi.launcher.jvm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceCacheTest {
    @TempDir
    Path folder;

    @TempDir
    Path cacheFolder;

    private Path write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.setLastModifiedTime(Files.writeString(file, text), FileTime.fromMillis(1000));
    }

    /** What the compiled program answers. */
    private Object answer() throws Exception {
        JavaCommand command = JavaCommand.parse(List.of("java", "-cp", "lib", "Main.java"), folder.toFile());
        SourceProgram program =
                SourceProgram.compile(command, Map.of(), folder.toFile(), new SourceCache(cacheFolder.toFile()));
        Path jar = Files.write(Files.createTempFile(folder, "", ".zip"), program.jar());
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            return loader.loadClass(program.mainClass()).getField("ANSWER").get(null);
        }
    }

    private Object entry() throws IOException {
        return Files.getAttribute(cacheFolder.toFile().listFiles()[0].toPath(), "fileKey");
    }

    @Test
    void onlyAChangeOfContentCompilesAgain() throws Exception {
        String text = "public class Main { public static int ANSWER = 1; }";
        write("Main.java", text);
        assertEquals(1, answer());
        Object first = entry();
        Files.setLastModifiedTime(write("Main.java", text), FileTime.fromMillis(2000));
        assertEquals(1, answer());
        assertEquals(first, entry());
        write("Main.java", text.replace('1', '2'));
        assertEquals(2, answer());
    }

    @Test
    void soDoesAChangeToAnotherSourceOrANewOneThatHidesIt() throws Exception {
        write("Main.java", "import p.*; public class Main { public static int ANSWER = Other.N; }");
        write("p/Other.java", "package p; public interface Other { int N = 1; }");
        assertEquals(1, answer());
        write("p/Other.java", "package p; public interface Other { int N = 2; }");
        assertEquals(2, answer());
        write("Other.java", "interface Other { int N = 3; }");
        assertEquals(3, answer());
    }

    @Test
    void soDoesAChangedConstantOnTheClassPath() throws Exception {
        write("Main.java", "public class Main { public static int ANSWER = q.Library.N; }");
        for (int n = 1; n <= 2; n++) {
            Path source = write("elsewhere/Library.java", "package q; public interface Library { int N = " + n + "; }");
            assertEquals(0, SourceProgram.compiler().run(null, null, null, "-d", folder + "/lib", source.toString()));
            Files.setLastModifiedTime(folder.resolve("lib/q/Library.class"), FileTime.fromMillis(1000L * n));
            assertEquals(n, answer());
        }
    }

    @Test
    void soDoesALinkThatLeadsElsewhere() throws Exception {
        Path parent = folder;
        for (int n = 1; n <= 2; n++) {
            folder = parent.resolve("v" + n);
            write("Main.java", "public class Main { public static int ANSWER = Other.N; }");
            write("Other.java", "interface Other { int N = " + n + "; }");
            Files.deleteIfExists(parent.resolve("current"));
            folder = Files.createSymbolicLink(parent.resolve("current"), folder);
            assertEquals(n, answer());
        }
    }

    @Test
    void aDamagedEntryIsReplaced() throws Exception {
        write("Main.java", "public class Main { public static int ANSWER = 1; }");
        answer();
        Path entry = cacheFolder.toFile().listFiles()[0].toPath();
        Files.write(entry, Arrays.copyOf(Files.readAllBytes(entry), (int) Files.size(entry) - 5));
        assertEquals(1, answer());
    }
}
