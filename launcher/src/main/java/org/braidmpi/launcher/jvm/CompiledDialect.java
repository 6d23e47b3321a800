package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Finds which dialect a compiled program calls, from the constants of its main class and of those that it names. */
final class CompiledDialect {
    /** It bounds what the start of a large program pays. */
    private static final int MOST_CLASSES = 100;

    private static final List<String> TELLING_CLASSES = List.of("mpi/MPI", "mpi/Comm", "mpi/Intracomm");

    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD = 10;

    /** The bytes that follow each tag of the constant pool. */
    private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final List<String> toRead = new ArrayList<>();
    private final Set<String> named = new HashSet<>();

    private CompiledDialect() {}

    /** Null if nothing tells. Only the jar or folder of the main class is searched. */
    static @Nullable Dialect of(String mainClass, List<File> classPath) {
        String name = mainClass.replace('.', '/');
        for (File entry : classPath) {
            try (ZipFile jar = entry.isFile() ? new ZipFile(entry) : null) {
                byte[] main = read(entry, jar, name);
                if (main != null) {
                    return new CompiledDialect().search(entry, jar, main);
                }
            } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException | BufferUnderflowException e) {
                // Java itself reports a broken jar or class, if it needs it.
            }
        }
        return null;
    }

    private @Nullable Dialect search(File entry, @Nullable ZipFile jar, byte[] main) throws IOException {
        Dialect found = inspect(main);
        for (int next = 0, classes = 1; found == null && next < toRead.size() && classes < MOST_CLASSES; next++) {
            byte[] bytes = read(entry, jar, toRead.get(next));
            if (bytes != null) {
                classes++;
                found = inspect(bytes);
            }
        }
        return found;
    }

    private static byte @Nullable [] read(File entry, @Nullable ZipFile jar, String className) throws IOException {
        String name = className.concat(".class");
        ZipEntry inJar = jar == null ? null : jar.getEntry(name);
        File file = new File(entry, name);
        try (InputStream in = jar != null && inJar != null
                ? jar.getInputStream(inJar)
                : jar == null && file.isFile() ? new FileInputStream(file) : null) {
            return in == null ? null : in.readAllBytes();
        }
    }

    private @Nullable Dialect inspect(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes).position(8);
        int[] starts = new int[file.getChar()];
        for (int i = 1; i < starts.length; i++) {
            starts[i] = file.position();
            int tag = file.get();
            file.position(file.position() + SIZES[tag] + (tag == UTF8 ? file.getChar(file.position()) : 0));
            i += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        for (int start : starts) {
            if (bytes[start] == METHOD) {
                int owner = starts[file.getChar(start + 1)];
                int member = starts[file.getChar(start + 3)];
                Dialect told = TELLING_CLASSES.contains(nameOf(owner, bytes, starts))
                        ? Dialect.ofMethod(nameOf(member, bytes, starts))
                        : null;
                if (told != null) {
                    return told;
                }
            } else if (bytes[start] == CLASS) {
                String name = nameOf(start, bytes, starts);
                if (!name.startsWith("java/") && !name.startsWith("mpi/") && named.add(name)) {
                    toRead.add(name);
                }
            }
        }
        return null;
    }

    /** Of a class or a member, whose constant begins with the number of its name. */
    private static String nameOf(int constant, byte[] bytes, int[] starts) {
        ByteBuffer file = ByteBuffer.wrap(bytes);
        int text = starts[file.getChar(constant + 1)];
        return new String(bytes, text + 3, file.getChar(text + 1), StandardCharsets.UTF_8);
    }
}
