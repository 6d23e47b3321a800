package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.braidmpi.launcher.options.LaunchError;
import org.jspecify.annotations.Nullable;

/** Finds which dialect sources use, by the case of the methods that they call on MPI and on communicators. */
public final class SourceDialect {
    private static final Pattern NOT_CODE = Pattern.compile(
            "//[^\n]*+|/\\*.*?\\*/|\"\"\".*?\"\"\"|\"(?:[^\"\\\\\n]++|\\\\.)*+\"|'\\\\?.'", Pattern.DOTALL);
    private static final Pattern USES_MPI = Pattern.compile("\\bmpi\\s*\\.|\\bMPI\\s*\\.");
    private static final Pattern COMMUNICATOR = Pattern.compile(
            "\\b(?:Comm|Intracomm|Intercomm)\\s+(\\w+)\\s*[=;,)]|(\\w+)\\s*=\\s*(?:MPI\\s*\\.\\s*)?COMM_WORLD\\s*;");
    private static final Pattern CALL = Pattern.compile("\\b(\\w++)\\s*+\\.\\s*+(\\w++)\\s*+\\(");
    private static final Pattern MPJ_ONLY = Pattern.compile(
            "\\b(?:mpjbuf|mpjdev)\\s*\\.|\\b(?:User_function|Cartcomm|Graphcomm)\\b|\\bMPI\\s*\\.\\s*OBJECT\\b"
                    + "|\\b(?:Datatype|Request|Group)\\s*\\.\\s*[A-Z][a-z]\\w*\\s*\\(");
    private static final Pattern CLASS_NAME = Pattern.compile("\\b[A-Z]\\w*");
    private static final Pattern INIT = Pattern.compile("\\bMPI\\s*\\.\\s*Init\\s*\\(");
    private static final Pattern HANDLES_CHECKED = Pattern.compile("\\b(?:MPIException|Exception|Throwable)\\b");

    private SourceDialect() {}

    /**
     * Null if nothing tells. Files beside these are read only if these name them and do not tell themselves.
     *
     * @throws LaunchError if two of the files use different dialects
     */
    public static @Nullable Dialect of(List<File> sources) {
        Map<Dialect, File> users = new EnumMap<>(Dialect.class);
        Set<File> seen = new HashSet<>(sources);
        Deque<File> named = new ArrayDeque<>();
        boolean unchecked = false;
        for (File source : sources) {
            String code = codeOf(source);
            Dialect used = usedIn(code);
            if (used != null) {
                users.putIfAbsent(used, source);
            } else if (users.isEmpty()) {
                addNeighbours(source, code, seen, named);
                // Only MPJ Express lets a program ignore the exception of Init.
                unchecked |= INIT.matcher(code).find()
                        && !HANDLES_CHECKED.matcher(code).find();
            }
        }
        if (users.size() > 1) {
            throw new LaunchError(
                    1,
                    users.get(Dialect.MPI) + " is written for " + Dialect.MPI.origin() + " and "
                            + users.get(Dialect.MPJ) + " for " + Dialect.MPJ.origin() + "; compile them apart");
        }
        Dialect found = users.keySet().stream().findAny().orElse(null);
        while (found == null && !named.isEmpty()) {
            File source = named.remove();
            String code = codeOf(source);
            found = usedIn(code);
            addNeighbours(source, code, seen, named);
        }
        return found == null && unchecked ? Dialect.MPJ : found;
    }

    private static @Nullable Dialect usedIn(String code) {
        if (!USES_MPI.matcher(code).find()) {
            return null;
        }
        Set<String> receivers = new HashSet<>(List.of("MPI", "COMM_WORLD", "COMM_SELF"));
        for (Matcher declared = COMMUNICATOR.matcher(code); declared.find(); ) {
            receivers.add(Objects.requireNonNullElse(declared.group(1), declared.group(2)));
        }
        // By majority, so that a slip of the pen gets the compiler's message for the right dialect.
        int lead = 0;
        for (Matcher call = CALL.matcher(code); call.find(); ) {
            Dialect told = receivers.contains(call.group(1)) ? Dialect.ofMethod(call.group(2)) : null;
            lead += told == null ? 0 : told == Dialect.MPJ ? 1 : -1;
        }
        return lead < 0 ? Dialect.MPI : lead > 0 || MPJ_ONLY.matcher(code).find() ? Dialect.MPJ : null;
    }

    private static void addNeighbours(File source, String code, Set<File> seen, Deque<File> named) {
        for (Matcher name = CLASS_NAME.matcher(code); name.find(); ) {
            File neighbour = new File(source.getParentFile(), name.group() + ".java");
            if (seen.add(neighbour) && neighbour.isFile()) {
                named.add(neighbour);
            }
        }
    }

    /** Without comments and literals; empty for a file that cannot be read, which the compiler then reports. */
    private static String codeOf(File source) {
        try {
            String text = new String(Files.readAllBytes(source.toPath()), StandardCharsets.ISO_8859_1);
            return NOT_CODE.matcher(text).replaceAll(" ");
        } catch (IOException e) {
            return "";
        }
    }
}
