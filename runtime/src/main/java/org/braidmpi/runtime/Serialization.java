package org.braidmpi.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.Objects;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Java serialization with MPI's errors. The JVM's serialization filter applies to all that is read. */
public final class Serialization {
    private Serialization() {}

    /** Writes one object and flushes; {@code name} is the argument's, for the error. */
    public static void write(String name, @Nullable Object value, OutputStream to) {
        try {
            ObjectOutputStream out = new ObjectOutputStream(to);
            out.writeObject(value);
            out.flush();
        } catch (MpiError e) {
            throw e;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new MpiError(ErrorClass.ARG, name + " cannot be serialized: " + e, e);
        }
    }

    /** Reads one object; {@code what} says where it comes from, for the error. */
    public static @Nullable Object read(String what, InputStream from) {
        try {
            return new UserClasses(from).readObject();
        } catch (MpiError e) {
            throw e;
        } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError e) {
            throw new MpiError(ErrorClass.OTHER, what + " cannot be deserialized: " + e, e);
        }
    }

    /** Java would look only in Braid's own class loader, which need not see the user's classes. */
    private static final class UserClasses extends ObjectInputStream {
        UserClasses(InputStream from) throws IOException {
            super(from);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
            Class<?> found = find(description.getName(), Thread.currentThread().getContextClassLoader());
            if (found == null) {
                found = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                        .walk(frames -> frames.map(
                                        frame -> frame.getDeclaringClass().getClassLoader())
                                .distinct()
                                .map(loader -> find(description.getName(), loader))
                                .filter(Objects::nonNull)
                                .findFirst())
                        .orElse(null);
            }
            return found != null ? found : super.resolveClass(description);
        }

        private static @Nullable Class<?> find(String name, @Nullable ClassLoader loader) {
            try {
                return Class.forName(name, false, loader);
            } catch (ClassNotFoundException e) {
                return null;
            }
        }
    }
}
