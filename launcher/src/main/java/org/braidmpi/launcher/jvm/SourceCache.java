package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the classes of source programs, so that an unchanged one is compiled once. An entry holds all that its
 * compilation saw: the text of each source that was parsed, the names of the files in each package that was searched,
 * and the length and time of each jar and class file. It is used only if all of that is still the same.
 */
public final class SourceCache {
    private static final int MOST_ENTRIES = 200;

    private final File folder;

    /**
     * What a compilation looked at.
     *
     * @param roots the folders and jars of the source path and the class path
     * @param packages those that it searched for in the roots, as relative paths
     * @param sources the files that it parsed
     */
    record Inputs(List<String> roots, List<String> packages, Map<String, byte[]> sources) {}

    SourceCache(File folder) {
        this.folder = folder;
    }

    public static SourceCache beside(ClassArchive archive) {
        return new SourceCache(archive.folder().resolve("sources").toFile());
    }

    /**
     * Null unless the entry of this request is still right. {@code request} has all else that the result depends on.
     */
    @Nullable
    SourceProgram find(List<String> request) {
        try {
            FieldReader entry = new FieldReader(read(fileOf(request)));
            if (!entry.texts().equals(request) || !Arrays.equals(entry.bytes(), survey(entry.texts(), entry.texts()))) {
                return null;
            }
            for (int sources = entry.integer(); sources > 0; sources--) {
                if (!Arrays.equals(read(new File(entry.text())), entry.bytes())) {
                    return null;
                }
            }
            return new SourceProgram(entry.text(), entry.bytes());
        } catch (IOException | IllegalArgumentException e) {
            return null;
        }
    }

    /** A file that changed since {@code startMillis} may not be what the compiler saw, and then nothing is kept. */
    void keep(List<String> request, Inputs inputs, long startMillis, SourceProgram program) {
        List<File> surveyed = filesIn(inputs.roots(), inputs.packages());
        if (surveyed.stream().anyMatch(file -> file.lastModified() >= startMillis)) {
            return;
        }
        try {
            FieldWriter entry = new FieldWriter().texts(request).bytes(survey(inputs.roots(), inputs.packages()));
            entry.texts(inputs.roots())
                    .texts(inputs.packages())
                    .integer(inputs.sources().size());
            inputs.sources().forEach((path, text) -> entry.text(path).bytes(text));
            entry.text(program.mainClass()).bytes(program.jar());
            // Such a file is the user's alone to read, and the move keeps a half-written one from being seen.
            Path draft = Files.createTempFile(Files.createDirectories(folder.toPath()), "draft", "");
            Files.move(Files.write(draft, entry.toBytes()), fileOf(request).toPath(), StandardCopyOption.ATOMIC_MOVE);
            Arrays.stream(Folders.children(folder))
                    .map(file -> Map.entry(file, file.lastModified()))
                    .sorted(Map.Entry.<File, Long>comparingByValue().reversed())
                    .skip(MOST_ENTRIES)
                    .forEach(old -> old.getKey().delete());
        } catch (IOException e) {
            // A full or read-only cache only makes starts slower.
        }
    }

    private File fileOf(List<String> request) {
        return new File(folder, Integer.toHexString(request.hashCode()));
    }

    private static byte[] survey(List<String> roots, List<String> packages) throws IOException {
        FieldWriter facts = new FieldWriter();
        for (String root : roots) {
            // The compiler names its sources by where a link leads, and the link may since have been changed.
            facts.text(new File(root).getCanonicalPath());
        }
        for (File file : filesIn(roots, packages)) {
            facts.text(file.getPath());
            if (!isSource(file)) {
                facts.longInteger(file.length()).longInteger(file.lastModified());
            }
        }
        return facts.toBytes();
    }

    private static List<File> filesIn(List<String> roots, List<String> packages) {
        List<File> files = new ArrayList<>();
        for (String root : roots) {
            if (new File(root).isFile()) {
                files.add(new File(root));
                continue;
            }
            for (String inside : packages) {
                File[] children = Folders.children(new File(root, inside));
                Arrays.sort(children);
                for (File child : children) {
                    if (isSource(child) || child.getName().endsWith(".class")) {
                        files.add(child);
                    }
                }
            }
        }
        return files;
    }

    private static boolean isSource(File file) {
        return file.getName().endsWith(".java");
    }

    private static byte[] read(File file) throws IOException {
        try (InputStream in = new FileInputStream(file)) {
            return in.readAllBytes();
        }
    }
}
