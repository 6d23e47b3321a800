package org.braidmpi.runtime.comm;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * Java serialization with MPI's errors. The JVM's serialization filter applies to all that is read. It runs the
 * program's own code, so call it {@linkplain Rank#outsideLock outside the rank's lock}.
 */
public final class Serialization {
    private Serialization() {}

    /** Writes the objects as one stream, and flushes; {@code name} is the argument's, for the error. */
    public static void write(String name, OutputStream to, @Nullable Object[] values) {
        try {
            ObjectOutputStream out = new ObjectOutputStream(to);
            for (Object value : values) {
                out.writeObject(value);
            }
            out.flush();
        } catch (Throwable e) {
            throw failure(ErrorClass.ARG, name + " cannot be serialized: ", e);
        }
    }

    /** Reads so many objects; {@code what} says where they come from, for the error. */
    public static @Nullable Object[] read(String what, InputStream from, int count) {
        try {
            ObjectInputStream in = new UserClasses(from);
            @Nullable Object[] values = new Object[count];
            for (int i = 0; i < count; i++) {
                values[i] = in.readObject();
            }
            return values;
        } catch (Throwable e) {
            throw failure(ErrorClass.OTHER, what + " cannot be deserialized: ", e);
        }
    }

    /** No message is under way while objects are written or read, so the rank is whole whatever was thrown. */
    public static MpiError failure(ErrorClass usual, String what, Throwable thrown) {
        return thrown instanceof MpiError failed
                        && (failed instanceof JobFailed || failed.errorClass().isSurvivable())
                ? failed
                : new MpiError(thrown instanceof OutOfMemoryError ? ErrorClass.NO_MEM : usual, what + thrown, thrown);
    }

    /** Java would look only in Braid's own class loader, which need not see the user's classes. */
    public static @Nullable Class<?> classNamed(String name) {
        Class<?> found = find(name, Thread.currentThread().getContextClassLoader());
        return found != null
                ? found
                : StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                        .walk(frames -> frames.map(
                                        frame -> frame.getDeclaringClass().getClassLoader())
                                .distinct()
                                .map(loader -> find(name, loader))
                                .filter(Objects::nonNull)
                                .findFirst())
                        .orElse(null);
    }

    private static @Nullable Class<?> find(String name, @Nullable ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    private static final class UserClasses extends ObjectInputStream {
        UserClasses(InputStream from) throws IOException {
            super(from);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
            Class<?> found = classNamed(description.getName());
            return found != null ? found : super.resolveClass(description);
        }
    }
}
