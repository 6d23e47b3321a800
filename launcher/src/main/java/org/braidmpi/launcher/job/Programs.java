package org.braidmpi.launcher.job;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.agent.HostPlan;
import org.braidmpi.launcher.agent.JobFolder;
import org.braidmpi.launcher.jvm.ClassArchive;
import org.braidmpi.launcher.jvm.Dialect;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.jvm.RankJvm;
import org.braidmpi.launcher.jvm.SourceCache;
import org.braidmpi.launcher.jvm.SourceProgram;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Words;
import org.jspecify.annotations.Nullable;

/** The job's programs as agents get them, and the files that must travel with them. */
final class Programs {
    private final Map<String, String> environment;
    private final @Nullable ClassArchive archive;
    private final List<HostPlan.Program> here = new ArrayList<>();
    private final List<HostPlan.Program> elsewhere = new ArrayList<>();
    private final List<Shipment.Item> forAll = new ArrayList<>();
    private final List<Shipment.Item> forOthers = new ArrayList<>();

    /** {@code variablesOfPrograms} has what only its own ranks get, for each program. */
    Programs(
            CommandLine line,
            List<Map<String, String>> variablesOfPrograms,
            Map<String, String> environment,
            Settings settings) {
        this.environment = environment;
        archive = ClassArchive.find(settings);
        File current = new File(System.getProperty("user.dir"));
        for (CommandLine.Segment segment : line.segments()) {
            String given = segment.options().text(Option.WDIR, "");
            File folder = given.isEmpty() ? current : Installation.resolve(current, given);
            Map<String, String> variables = variablesOfPrograms.get(here.size());
            List<String> command = segment.command();
            JavaCommand java = JavaCommand.parse(command, folder);
            if (java != null && java.form() == JavaCommand.Form.SOURCE) {
                // A source file is named as seen from here or from the working folder.
                java = compile(java, Installation.resolve(folder, java.target()).exists() ? folder : current);
                command = java.words();
            }
            here.add(new HostPlan.Program(command, variables, folder.getPath(), !given.isEmpty()));
            if (line.options().has(Option.PRELOAD_BINARY)) {
                command = java == null
                        ? shipProgram(command, folder)
                        : shipClassPath(java, folder).words();
            }
            elsewhere.add(new HostPlan.Program(command, variables, folder.getPath(), !given.isEmpty()));
        }
        for (String name : line.options().items(Option.PRELOAD_FILES)) {
            Path path = Path.of(name).normalize();
            if (!Files.isReadable(path)) {
                throw new LaunchError("--preload-files names " + name + ", which cannot be read");
            }
            Path inFolder = path.isAbsolute() || path.startsWith("..") ? path.getFileName() : path;
            Shipment.Item.addTree(
                    JobFolder.PRELOADED + inFolder, path.toAbsolutePath().toFile(), forAll);
        }
        Shipment.Item.dropRepeats(forAll);
        Shipment.Item.dropRepeats(forOthers);
    }

    List<HostPlan.Program> forHost(boolean local) {
        return local ? here : elsewhere;
    }

    Shipment shipment(boolean local) {
        List<Shipment.Item> items = new ArrayList<>(forAll);
        items.addAll(local ? List.of() : forOthers);
        return new Shipment(items);
    }

    private JavaCommand compile(JavaCommand java, File folder) {
        SourceProgram compiled =
                SourceProgram.compile(java, environment, folder, archive == null ? null : SourceCache.beside(archive));
        String name = "compiled-" + here.size() + ".jar";
        forAll.add(new Shipment.Item(name, null, compiled.jar()));
        List<String> options = new ArrayList<>();
        for (String option : java.options()) {
            if (!option.startsWith("--source=")) {
                options.add(option);
            }
        }
        List<String> entries =
                new ArrayList<>(List.of(java.effectiveClassPath(environment).split(File.pathSeparator, -1)));
        // The class archive fits only while Braid comes first.
        File first = Installation.resolve(folder, entries.get(0));
        boolean braidLeads =
                first.equals(new File(Dialect.MPI.classPath())) || first.equals(new File(Dialect.MPJ.classPath()));
        entries.add(braidLeads ? 1 : 0, shipped(name));
        String classPath = String.join(File.pathSeparator, entries);
        // The classes are for the JVM that compiled them, which is the agent's.
        String program = java.java().equals("java") ? RankJvm.AGENTS_JAVA : java.java();
        return new JavaCommand(
                program, options, classPath, JavaCommand.Form.CLASS, compiled.mainClass(), java.arguments());
    }

    private List<String> shipProgram(List<String> command, File folder) {
        File program = Installation.findProgram(command.get(0), environment, folder);
        if (program == null) {
            throw new LaunchError(LaunchError.NOT_FOUND, "the program " + command.get(0) + " was not found");
        }
        List<String> changed = new ArrayList<>(command);
        changed.set(0, ship(program));
        return changed;
    }

    private JavaCommand shipClassPath(JavaCommand java, File folder) {
        if (java.form() == JavaCommand.Form.MODULE) {
            throw new LaunchError("--preload-binary ships a class path, not a module path");
        }
        if (java.form() == JavaCommand.Form.JAR) {
            File jar = Installation.resolve(folder, java.target());
            String target = ship(jar);
            shipManifestClassPath(jar, target.substring(shipped("").length(), target.lastIndexOf('/')));
            return new JavaCommand(java.java(), java.options(), null, java.form(), target, java.arguments());
        }
        StringJoiner classPath = new StringJoiner(File.pathSeparator);
        for (String entry : java.effectiveClassPath(environment).split(File.pathSeparator, -1)) {
            if (entry.startsWith(HostPlan.SHIPPED)) {
                classPath.add(entry);
            } else if (java.classPath() != null && java.classPath().startsWith(HostPlan.SHIPPED) && entry.equals(".")) {
                // The default class path of a source file, all of whose classes have been compiled and shipped.
                classPath.add(entry);
            } else {
                for (File file : JavaCommand.entries(entry, folder)) {
                    classPath.add(ship(file));
                }
            }
        }
        return new JavaCommand(
                java.java(), java.options(), classPath.toString(), java.form(), java.target(), java.arguments());
    }

    private void shipManifestClassPath(File jar, String shippedFolder) {
        try (JarFile file = new JarFile(jar)) {
            Manifest manifest = file.getManifest();
            String entries =
                    manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
            for (String entry : Words.split(Objects.requireNonNullElse(entries, ""))) {
                if (!entry.startsWith("/") && !entry.contains("..")) {
                    Shipment.Item.addTree(shippedFolder + "/" + entry, new File(jar.getParentFile(), entry), forOthers);
                }
            }
        } catch (IOException e) {
            throw new LaunchError("cannot read the jar " + jar + ": " + e.getMessage());
        }
    }

    /** Returns the file's path on the other hosts. */
    private String ship(File file) {
        String name = "program-" + forOthers.size() + (file.isFile() ? "/" + file.getName() : "");
        Shipment.Item.addTree(name, file, forOthers);
        return shipped(name);
    }

    private static String shipped(String name) {
        return HostPlan.SHIPPED + "/" + name;
    }
}
