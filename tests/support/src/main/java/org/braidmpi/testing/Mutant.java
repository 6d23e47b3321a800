package org.braidmpi.testing;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Assertions;

/** Shows that a check can fail: it runs it against a class from whose source one safety step has been taken. */
public final class Mutant extends ClassLoader {
    private final String packageName;
    private final Path compiled;

    private Mutant(Class<?> original, Path compiled) {
        super(original.getClassLoader());
        packageName = original.getPackageName();
        this.compiled = compiled;
    }

    /**
     * Fails unless the check does.
     *
     * @param check of the same package as {@code original}, with a constructor that takes nothing
     * @param step a text that stands once in the source, and is replaced by {@code instead}
     */
    public static void assertCaught(
            Class<? extends Runnable> check, Class<?> original, String step, String instead, Path folder)
            throws IOException, ReflectiveOperationException {
        String name = original.getName().replace('.', '/') + ".java";
        String source = Files.readString(Path.of("src/main/java", name));
        Assertions.assertTrue(
                source.contains(step) && source.indexOf(step) == source.lastIndexOf(step),
                "once in " + name + ": " + step);
        Path changed =
                Files.writeString(folder.resolve(original.getSimpleName() + ".java"), source.replace(step, instead));
        String[] arguments = {
            "-proc:none",
            "-nowarn",
            "-cp",
            System.getProperty("java.class.path"),
            "-d",
            folder.toString(),
            changed.toString()
        };
        Assertions.assertEquals(
                0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments), "the mutant compiles");
        Constructor<?> maker =
                new Mutant(original, folder).loadClass(check.getName()).getDeclaredConstructor();
        maker.setAccessible(true);
        Throwable caught = Assertions.assertThrows(
                Throwable.class, ((Runnable) maker.newInstance())::run, "nothing misses " + step);
        Assertions.assertFalse(caught instanceof LinkageError, caught::toString);
    }

    /** The whole package is loaded anew, so that its classes can still see each other. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(packageName + ".") || name.indexOf('.', packageName.length() + 1) >= 0) {
            return super.loadClass(name, resolve);
        }
        Class<?> known = findLoadedClass(name);
        if (known != null) {
            return known;
        }
        String file = name.replace('.', '/') + ".class";
        Path changed = compiled.resolve(file);
        try (InputStream in = Files.exists(changed) ? Files.newInputStream(changed) : getResourceAsStream(file)) {
            byte[] bytes = Objects.requireNonNull(in).readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
