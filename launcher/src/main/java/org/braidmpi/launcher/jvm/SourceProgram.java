package org.braidmpi.launcher.jvm;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.braidmpi.launcher.options.LaunchError;
import org.jspecify.annotations.Nullable;

/** A source file, compiled once for the whole job into a jar in memory. */
public record SourceProgram(String mainClass, byte[] jar) {
    public static JavaCompiler compiler() {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new LaunchError(LaunchError.NOT_FOUND, Installation.java() + " has no compiler; install a JDK");
        }
        return compiler;
    }

    /** The compiler's messages go to standard error. Other sources beside the file are compiled as they are needed. */
    public static SourceProgram compile(
            JavaCommand command, Map<String, String> environment, File folder, @Nullable SourceCache cache) {
        File source = Installation.resolve(folder, command.target());
        if (!source.isFile()) {
            throw new LaunchError(LaunchError.NOT_FOUND, "there is no source file " + command.target());
        }
        List<String> request = new ArrayList<>(List.of(ClassArchive.identity(), source.getAbsolutePath()));
        boolean hasModules = false;
        for (String option : command.options()) {
            request.add(option);
            hasModules |= option.startsWith("--module-path");
        }
        for (File entry : JavaCommand.entries(command.effectiveClassPath(environment), folder)) {
            request.add(entry.getAbsolutePath());
        }
        SourceCache usable = hasModules ? null : cache;
        SourceProgram known = usable == null ? null : usable.find(request);
        return known != null ? known : compileAnew(command, environment, folder, usable, request);
    }

    private static SourceProgram compileAnew(
            JavaCommand command,
            Map<String, String> environment,
            File folder,
            @Nullable SourceCache cache,
            List<String> request) {
        File source = Installation.resolve(folder, command.target());
        long start = System.currentTimeMillis();
        JavaCompiler compiler = compiler();
        try (ClassFiles classes = new ClassFiles(compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8))) {
            byte[] text = Files.readAllBytes(source.toPath());
            List<Source> units = List.of(new Source(source, command.target(), text));
            CompilationUnitTree tree = ((JavacTask) compiler.getTask(null, classes, ignored -> {}, null, null, units))
                    .parse()
                    .iterator()
                    .next();
            String packageName = tree.getPackageName() == null ? "" : tree.getPackageName() + ".";
            List<String> options = options(command, environment, folder);
            options.addAll(
                    List.of("-sourcepath", sourceRoot(source, packageName).getPath()));
            JavacTask task = (JavacTask) compiler.getTask(null, classes, null, options, null, units);
            Map<String, byte[]> parsed = new TreeMap<>(Map.of(source.getAbsolutePath(), text));
            task.addTaskListener(new ParsedSources(parsed));
            if (!task.call()) {
                throw new LaunchError(1, command.target() + " does not compile, so no rank was started");
            }
            SourceProgram program = new SourceProgram(packageName + mainClassIn(tree, source), classes.toJar());
            if (cache != null) {
                cache.keep(
                        request,
                        new SourceCache.Inputs(classes.roots(), List.copyOf(classes.searched), parsed),
                        start,
                        program);
            }
            return program;
        } catch (IOException | IllegalArgumentException e) {
            throw new LaunchError(1, "cannot compile " + command.target() + ": " + e.getMessage());
        }
    }

    private static List<String> options(JavaCommand command, Map<String, String> environment, File folder) {
        StringJoiner classPath = new StringJoiner(File.pathSeparator);
        List<File> entries = JavaCommand.entries(command.effectiveClassPath(environment), folder);
        ClassPathSurvey survey = new ClassPathSurvey(entries);
        Dialect used = SourceDialect.of(List.of(Installation.resolve(folder, command.target())));
        Dialect dialect = survey.settle(command.target(), RankJvm.asLaunched(command, used));
        if (!survey.holdsBraid()) {
            classPath.add(dialect.classPath());
        }
        entries.forEach(entry -> classPath.add(entry.getPath()));
        List<String> options =
                new ArrayList<>(List.of("-g", "-proc:none", "-Xprefer:source", "-cp", classPath.toString()));
        for (String option : command.options()) {
            if (option.startsWith("--source=")) {
                options.addAll(List.of("--release", option.substring(option.indexOf('=') + 1)));
            } else if (option.matches("--enable-preview|--(add-modules|add-exports|module-path)=.*")) {
                options.add(option);
            }
        }
        if (options.contains("--enable-preview") && !options.contains("--release")) {
            options.addAll(List.of("-source", Integer.toString(Runtime.version().feature())));
        }
        return options;
    }

    /** The folder above the file's package, if the file lies where its package says. */
    private static File sourceRoot(File source, String packageName) {
        String folder = source.getAbsoluteFile().getParent() + File.separator;
        String tail = File.separator + packageName.replace('.', File.separatorChar);
        return new File(folder.endsWith(tail) ? folder.substring(0, folder.length() - tail.length() + 1) : folder);
    }

    /** The class that is named like the file, else the first. */
    private static String mainClassIn(CompilationUnitTree tree, File source) {
        String fileName = source.getName().substring(0, source.getName().length() - ".java".length());
        List<String> names = new ArrayList<>();
        for (Tree declaration : tree.getTypeDecls()) {
            if (declaration instanceof ClassTree type) {
                names.add(type.getSimpleName().toString());
            }
        }
        if (names.isEmpty()) {
            throw new LaunchError(1, source.getName() + " declares no class");
        }
        return names.contains(fileName) || names.get(0).isEmpty() ? fileName : names.get(0);
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String shownName;
        private final String text;

        Source(File file, String shownName, byte[] bytes) {
            super(file.toURI(), Kind.SOURCE);
            this.shownName = shownName;
            this.text = new String(bytes, StandardCharsets.UTF_8).replaceFirst("^\ufeff", "");
        }

        @Override
        public String getName() {
            return shownName;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }

        /** As with {@code java File.java}, a public class may have any name. */
        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return kind == Kind.SOURCE && !simpleName.endsWith("-info");
        }
    }

    /** Notes each further source just before the compiler reads it, so that a later edit cannot pass for compiled. */
    private record ParsedSources(Map<String, byte[]> texts) implements TaskListener {
        @Override
        public void started(TaskEvent event) {
            JavaFileObject file = event.getSourceFile();
            if (event.getKind() == TaskEvent.Kind.PARSE
                    && !(file instanceof Source)
                    && "file".equals(file.toUri().getScheme())) {
                try {
                    Path path = Path.of(file.toUri());
                    texts.putIfAbsent(path.toString(), Files.readAllBytes(path));
                } catch (IOException e) {
                    // The compiler cannot read it either, and says so.
                }
            }
        }
    }

    private static final class ClassFiles extends ForwardingJavaFileManager<StandardJavaFileManager> {
        final Set<String> searched = new TreeSet<>();
        private final Map<String, ByteArrayOutputStream> written = new TreeMap<>();

        ClassFiles(StandardJavaFileManager files) {
            super(files);
        }

        @Override
        public Iterable<JavaFileObject> list(
                Location location, String name, Set<JavaFileObject.Kind> kinds, boolean recurse) throws IOException {
            if (location == StandardLocation.SOURCE_PATH || location == StandardLocation.CLASS_PATH) {
                searched.add(name.replace('.', '/'));
            }
            return super.list(location, name, kinds, recurse);
        }

        /** With the jars that other jars name. */
        List<String> roots() {
            List<String> roots = new ArrayList<>();
            for (Location path : List.of(StandardLocation.SOURCE_PATH, StandardLocation.CLASS_PATH)) {
                fileManager.getLocation(path).forEach(root -> roots.add(root.getAbsolutePath()));
            }
            return roots;
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
            String name = className.replace('.', '/') + kind.extension;
            return new SimpleJavaFileObject(new File(name).toURI(), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return written.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
                }
            };
        }

        byte[] toJar() throws IOException {
            ByteArrayOutputStream jar = new ByteArrayOutputStream();
            try (ZipOutputStream zip = new ZipOutputStream(jar)) {
                for (Map.Entry<String, ByteArrayOutputStream> file : written.entrySet()) {
                    zip.putNextEntry(new ZipEntry(file.getKey()));
                    file.getValue().writeTo(zip);
                }
            }
            return jar.toByteArray();
        }
    }
}
