package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.launcher.options.Words;
import org.jspecify.annotations.Nullable;

/**
 * A command line of {@code java}, taken apart.
 *
 * @param options the JVM's options, without the class path
 * @param classPath null if the command line has none
 */
public record JavaCommand(
        String java,
        List<String> options,
        @Nullable String classPath,
        Form form,
        String target,
        List<String> arguments) {
    private static final List<String> CLASS_PATH_OPTIONS = List.of("-cp", "-classpath", "--class-path");
    private static final List<String> OPTIONS_WITH_OPERAND = Words.split("""
        -p --module-path --upgrade-module-path --add-modules --limit-modules --add-reads --add-exports
        --add-opens --patch-module --enable-native-access --source -d --describe-module
        """);

    /** What the target is. */
    public enum Form {
        CLASS,
        JAR,
        MODULE,
        SOURCE
    }

    /** Null for another program, and for a java that runs none, such as {@code java -version}. */
    public static @Nullable JavaCommand parse(List<String> command, File folder) {
        String program = command.get(0);
        if (program.endsWith(".java")) {
            return new JavaCommand("java", List.of(), null, Form.SOURCE, program, command.subList(1, command.size()));
        }
        String name = new File(program).getName();
        if (!name.equals("java") && !name.equals("java.exe")) {
            return null;
        }
        Deque<String> words = new ArrayDeque<>(command.subList(1, command.size()));
        List<String> options = new ArrayList<>();
        String classPath = null;
        Form form = Form.CLASS;
        for (int filesRead = 0; !words.isEmpty(); ) {
            String word = words.remove();
            if (word.startsWith("@") && filesRead++ < 100) {
                List<String> inFile = readArgumentFile(Installation.resolve(folder, word.substring(1)));
                if (inFile == null) {
                    return null;
                }
                inFile.addAll(words);
                words = new ArrayDeque<>(inFile);
            } else if (CLASS_PATH_OPTIONS.contains(word) && !words.isEmpty()) {
                classPath = words.remove();
            } else if (word.startsWith("--class-path=") || word.startsWith("-Djava.class.path=")) {
                classPath = word.substring(word.indexOf('=') + 1);
            } else if (word.equals("-jar")) {
                form = Form.JAR;
            } else if (word.equals("-m") || word.equals("--module")) {
                form = Form.MODULE;
            } else if (word.startsWith("--module=")) {
                form = Form.MODULE;
                words.addFirst(word.substring(word.indexOf('=') + 1));
            } else if (word.startsWith("-")) {
                boolean operand = OPTIONS_WITH_OPERAND.contains(word) && !words.isEmpty();
                options.add(operand ? (word.equals("-p") ? "--module-path" : word) + "=" + words.remove() : word);
            } else {
                form = form == Form.CLASS && word.endsWith(".java") ? Form.SOURCE : form;
                return new JavaCommand(program, options, classPath, form, word, List.copyOf(words));
            }
        }
        return null;
    }

    /** Whether the next word belongs to this option of java. */
    public static boolean takesOperand(String option) {
        return OPTIONS_WITH_OPERAND.contains(option);
    }

    /** The class path that java would use. */
    public String effectiveClassPath(Map<String, String> environment) {
        if (form == Form.JAR) {
            return target;
        }
        String path = classPath != null ? classPath : environment.getOrDefault("CLASSPATH", ".");
        return path.isEmpty() ? "." : path;
    }

    /** The entries of a class path, with wildcards expanded. */
    public static List<File> entries(String classPath, File folder) {
        List<File> entries = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            File file = Installation.resolve(folder, entry);
            if (!file.getName().equals("*")) {
                entries.add(file);
                continue;
            }
            File[] inFolder = Objects.requireNonNullElse(file.getParentFile().listFiles(), new File[0]);
            Arrays.sort(inFolder);
            for (File candidate : inFolder) {
                if (candidate.getName().toLowerCase(Locale.ROOT).endsWith(".jar")) {
                    entries.add(candidate);
                }
            }
        }
        return entries;
    }

    public List<String> words() {
        List<String> words = new ArrayList<>();
        words.add(java);
        words.addAll(options);
        if (classPath != null) {
            words.add("-cp");
            words.add(classPath);
        }
        if (form == Form.JAR || form == Form.MODULE) {
            words.add(form == Form.JAR ? "-jar" : "-m");
        }
        words.add(target);
        words.addAll(arguments);
        return words;
    }

    /** Null if it cannot be read, which java will then report. */
    public static @Nullable List<String> readArgumentFile(File file) {
        if (!file.canRead()) {
            return null;
        }
        try {
            String text = new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8);
            List<String> words = new ArrayList<>();
            for (String line : text.replaceAll("\\\\\r?\n\\s*", "").split("\n")) {
                if (!line.stripLeading().startsWith("#")) {
                    words.addAll(
                            Words.split(line.replaceFirst("\\s#[^\"']*$", "").replace("\\\\", "\\")));
                }
            }
            return words;
        } catch (IOException e) {
            return null;
        }
    }
}
