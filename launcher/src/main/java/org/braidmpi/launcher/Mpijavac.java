package org.braidmpi.launcher;

import java.io.File;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.braidmpi.base.Warnings;
import org.braidmpi.launcher.jvm.ClassPathSurvey;
import org.braidmpi.launcher.jvm.Dialect;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.jvm.SourceDialect;
import org.braidmpi.launcher.jvm.SourceProgram;
import org.braidmpi.launcher.options.LaunchError;

/** {@code mpijavac}: javac with Braid on its class path. */
public final class Mpijavac {
    private static final List<String> CLASS_PATH_OPTIONS = List.of("-cp", "-classpath", "--class-path");

    private Mpijavac() {}

    public static void main(String[] given) {
        List<String> arguments = new ArrayList<>(List.of(given));
        boolean show = arguments.removeAll(List.of("--showme", "-showme", "-show"));
        if (arguments.isEmpty() && !show) {
            System.err.println("Usage: mpijavac [--showme] [--mpj] [options of javac] FILE.java...");
            System.exit(LaunchError.USAGE);
        }
        try {
            List<String> completed = withBraid(arguments, System.getenv());
            if (show) {
                System.out.println("javac " + String.join(" ", completed));
                return;
            }
            System.exit(SourceProgram.compiler().run(null, null, null, completed.toArray(new String[0])));
        } catch (LaunchError e) {
            Warnings.print(e.getMessage());
            System.exit(e.status());
        }
    }

    static List<String> withBraid(List<String> arguments, Map<String, String> environment) {
        String classPath = environment.getOrDefault("CLASSPATH", ".");
        List<String> others = new ArrayList<>();
        for (Iterator<String> words = expandFiles(arguments).iterator(); words.hasNext(); ) {
            String word = words.next();
            if (CLASS_PATH_OPTIONS.contains(word) && words.hasNext()) {
                classPath = words.next();
            } else if (word.startsWith("--class-path=")) {
                classPath = word.substring(word.indexOf('=') + 1);
            } else if (!word.startsWith("-J")) {
                others.add(word);
            }
        }
        List<File> entries = JavaCommand.entries(classPath, new File("."));
        StringJoiner path = new StringJoiner(File.pathSeparator);
        List<File> sources = others.stream()
                .filter(word -> word.endsWith(".java"))
                .map(File::new)
                .toList();
        ClassPathSurvey survey = new ClassPathSurvey(entries);
        Dialect dialect = survey.settle(
                sources.size() == 1 ? sources.get(0).getPath() : "the program",
                others.removeAll(List.of("--mpj")) ? Dialect.MPJ : SourceDialect.of(sources));
        if (!survey.holdsBraid()) {
            path.add(dialect.classPath());
        }
        // Only javac's native front end expands wildcards.
        entries.forEach(entry -> path.add(
                entry.toPath().normalize().toString().isEmpty()
                        ? "."
                        : entry.toPath().normalize().toString()));
        others.addAll(0, List.of("-cp", path.toString()));
        return others;
    }

    /** A class path in an argument file would replace the one that is given here. */
    private static List<String> expandFiles(List<String> arguments) {
        List<String> words = new ArrayList<>();
        for (String word : arguments) {
            List<String> inFile =
                    word.startsWith("@") ? JavaCommand.readArgumentFile(new File(word.substring(1))) : null;
            words.addAll(inFile == null ? List.of(word) : inFile);
        }
        return words;
    }
}
