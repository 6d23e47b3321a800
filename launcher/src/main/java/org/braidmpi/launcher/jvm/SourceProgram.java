package org.braidmpi.launcher.jvm;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.braidmpi.launcher.options.LaunchError;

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
    public static SourceProgram compile(JavaCommand command, Map<String, String> environment, File folder) {
        File source = Installation.resolve(folder, command.target());
        if (!source.isFile()) {
            throw new LaunchError(LaunchError.NOT_FOUND, "there is no source file " + command.target());
        }
        JavaCompiler compiler = compiler();
        try (ClassFiles classes = new ClassFiles(compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8))) {
            List<Source> units = List.of(new Source(source, command.target()));
            CompilationUnitTree tree = ((JavacTask) compiler.getTask(null, classes, ignored -> {}, null, null, units))
                    .parse()
                    .iterator()
                    .next();
            String packageName = tree.getPackageName() == null ? "" : tree.getPackageName() + ".";
            List<String> options = options(command, environment, folder);
            options.addAll(
                    List.of("-sourcepath", sourceRoot(source, packageName).getPath()));
            if (!compiler.getTask(null, classes, null, options, null, units).call()) {
                throw new LaunchError(1, command.target() + " does not compile, so no rank was started");
            }
            return new SourceProgram(packageName + mainClassIn(tree, source), classes.toJar());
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

        Source(File file, String shownName) throws IOException {
            super(file.toURI(), Kind.SOURCE);
            this.shownName = shownName;
            this.text =
                    new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8).replaceFirst("^\ufeff", "");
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

    private static final class ClassFiles extends ForwardingJavaFileManager<JavaFileManager> {
        private final Map<String, ByteArrayOutputStream> written = new TreeMap<>();

        ClassFiles(JavaFileManager files) {
            super(files);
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
