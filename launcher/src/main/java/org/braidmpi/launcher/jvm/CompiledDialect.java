package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;

/** Finds which dialect a compiled program calls, from the constants of its main class and of those that it names. */
final class CompiledDialect {
    /** It bounds what the start of a large program pays. */
    private static final int MOST_CLASSES = 100;

    private static final List<String> TELLING_CLASSES = List.of("mpi/MPI", "mpi/Comm", "mpi/Intracomm");

    /** Tags of the constant pool. */
    private static final int CLASS = 7;

    private static final int METHOD = 10;

    private static final int VERSION_AT = 6;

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
            } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException e) {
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
        // ASM refuses a class that is newer than itself, although the constants are the same in every version.
        ClassReader file = new ClassReader(
                ByteBuffer.wrap(bytes).putShort(VERSION_AT, (short) Opcodes.V17).array());
        char[] text = new char[file.getMaxStringLength()];
        for (int i = 1; i < file.getItemCount(); i++) {
            int at = file.getItem(i);
            int tag = at == 0 ? 0 : file.readByte(at - 1);
            if (tag == METHOD && TELLING_CLASSES.contains(file.readClass(at, text))) {
                Dialect told = Dialect.ofMethod(file.readUTF8(file.getItem(file.readUnsignedShort(at + 2)), text));
                if (told != null) {
                    return told;
                }
            } else if (tag == CLASS) {
                String name = file.readUTF8(at, text);
                if (!name.startsWith("java/") && !name.startsWith("mpi/") && named.add(name)) {
                    toRead.add(name);
                }
            }
        }
        return null;
    }
}
