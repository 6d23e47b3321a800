package org.braidmpi.system.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Signatures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A line of config/api/ may disappear from the product only if CHANGELOG.md quotes it. With -Dregenerate this test adds
 * what is new to the lists; it never removes a line.
 */
class ApiPromiseTest {
    @ParameterizedTest
    @ValueSource(strings = {"typed", "mpi", "mpj", "mpi-junit"})
    void signatures(String module) throws Exception {
        Path classes = Lab.checkout().resolve("api/" + module.replace("mpi-", "") + "/target/classes");
        Set<String> offered = new TreeSet<>();
        Set<String> usable = new HashSet<>();
        try (URLClassLoader loader = loaderThatPrefers(classes);
                Stream<Path> files = Files.walk(classes)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                String name = classes.relativize(file)
                        .toString()
                        .replace(".class", "")
                        .replace(File.separatorChar, '.');
                if (name.startsWith("org.braidmpi.training.")) {
                    continue;
                }
                Class<?> type = Class.forName(name, false, loader);
                if (isVisible(type)) {
                    offered.addAll(lines(type, false));
                    usable.addAll(lines(type, true));
                }
            }
        }
        // Visible only because two packages share them.
        offered.removeIf(line -> line.contains("mpjbuf.PackedBytes") || line.contains("org.braidmpi.runtime."));
        hold(module, offered, usable);
    }

    @Test
    void flagsOfMpirun() throws IOException {
        Set<String> flags = new TreeSet<>();
        for (Option option : Option.values()) {
            int operands = option.operands().isEmpty() ? 0 : option.operands().split(" ").length;
            option.names().forEach(name -> flags.add(name + " VALUE".repeat(operands)));
        }
        hold("mpirun", flags, flags);
    }

    @Test
    void commands() throws IOException {
        Set<String> commands =
                new TreeSet<>(List.of(Lab.checkout().resolve("bin").toFile().list()));
        commands.removeIf(name -> name.startsWith("common."));
        Launch.braid("--help")
                .run()
                .assertSucceeded()
                .out()
                .lines()
                .filter(line -> line.startsWith("  "))
                .forEach(line -> commands.add("braid " + line.strip().split(" ")[0]));
        hold("commands", commands, commands);
    }

    @Test
    void settings() throws IOException {
        Set<String> settings = new TreeSet<>();
        Launch.braid("info", "--markdown")
                .run()
                .assertSucceeded()
                .out()
                .lines()
                .filter(line -> line.startsWith("| `"))
                .forEach(line -> settings.add(line.split("`")[1]));
        hold("settings", settings, settings);
    }

    public static class Base {
        public void moved() {}
    }

    public static final class Derived extends Base {
        void hidden() {}
    }

    @Test
    void aMemberMayMoveToASuperclassButNotHide() {
        String prefix = Derived.class.getName() + ": ";
        assertTrue(lines(Derived.class, true).contains(prefix + "void moved()  [nt]"));
        assertFalse(lines(Derived.class, true).contains(prefix + "void hidden()  [nt]"));
        assertFalse(lines(Derived.class, true).contains(prefix + "not final"));
    }

    private static void hold(String list, Set<String> offered, Set<String> usable) throws IOException {
        Path file = Lab.checkout().resolve("config/api/" + list + ".txt");
        Set<String> promised = new TreeSet<>(Files.readAllLines(file));
        if (System.getProperty("regenerate") != null) {
            promised.addAll(offered);
            Files.write(file, promised);
        }
        assertFalse(promised.isEmpty(), file + " is empty");
        String changelog = Files.readString(Lab.checkout().resolve("CHANGELOG.md"));
        assertEquals(List.of(), broken(promised, usable, changelog), "promised in " + file + ", but gone");
    }

    private static List<String> broken(Set<String> promised, Set<String> usable, String changelog) {
        return promised.stream()
                .filter(line -> !usable.contains(line) && !changelog.contains("Removed: `" + line + "`"))
                .toList();
    }

    @Test
    void aLineMayGoOnlyIfTheChangelogNamesItAsRemoved() {
        Set<String> promised = new TreeSet<>(List.of("--kept", "--mentioned", "--old", "--old-too"));
        assertEquals(
                List.of("--mentioned", "--old-too"),
                broken(promised, Set.of("--kept"), "`--mentioned` is faster. Removed: `--old`. Use `--kept`."));
    }

    /** What a hidden superclass declares counts as the type's own; with {@code inherited}, what any other does too. */
    private static List<String> lines(Class<?> type, boolean inherited) {
        List<String> lines = new ArrayList<>(Signatures.declaredBy(type));
        lines.add(type.isAnnotation() ? "annotation" : type.isInterface() ? "interface" : "class");
        if (!Modifier.isFinal(type.getModifiers())) {
            lines.add("not final");
        }
        for (Method element : type.isAnnotation() ? type.getDeclaredMethods() : new Method[0]) {
            if (element.getDefaultValue() != null) {
                lines.add("optional " + element.getName());
            }
        }
        for (Class<?> parent : supertypes(type).toList()) {
            if (isVisible(parent) && !parent.getName().matches("org\\.braidmpi\\.(?!junit).*|java\\.lang\\.Object")) {
                lines.add("is a " + Signatures.name(parent));
            }
            if (inherited || !isVisible(parent)) {
                String constructor = "(protected )?" + Signatures.name(parent) + "\\(.*";
                Signatures.declaredBy(parent).stream()
                        .filter(line -> !line.matches(constructor))
                        .forEach(lines::add);
            }
        }
        return lines.stream().map(line -> type.getName() + ": " + line).toList();
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .flatMap(parent -> Stream.concat(Stream.of(parent), supertypes(parent)));
    }

    private static boolean isVisible(Class<?> type) {
        return (type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    /** Both dialects are package mpi, so each needs a loader of its own. */
    private static URLClassLoader loaderThatPrefers(Path classes) throws IOException {
        List<URL> path = new ArrayList<>(List.of(classes.toUri().toURL()));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }
}
