package org.braidmpi.runtime.values;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Takes records apart and makes them, as their own accessors and canonical constructor do. */
final class Records {
    private Records() {}

    static <M extends Executable> M opened(M member) {
        Class<?> type = member.getDeclaringClass();
        if (!member.trySetAccessible()) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    "the record " + type.getName()
                            + " is hidden in its module; make it public in an exported package, or add \"opens "
                            + type.getPackageName() + " to org.braidmpi\"");
        }
        return member;
    }

    static Constructor<?> constructorOf(Class<?> type) throws NoSuchMethodException {
        return opened(type.getDeclaredConstructor(Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new)));
    }

    /** Stands in a serialized stream for a record that is not Serializable. */
    static final class StandIn implements Serializable {
        private static final long serialVersionUID = 1;

        private static final ClassValue<Members> MEMBERS = new ClassValue<>() {
            @Override
            protected Members computeValue(Class<?> type) {
                try {
                    return new Members(
                            constructorOf(type),
                            Arrays.stream(type.getRecordComponents())
                                    .map(component -> opened(component.getAccessor()))
                                    .toList());
                } catch (NoSuchMethodException e) {
                    throw new IllegalStateException(e);
                }
            }
        };

        private final Class<?> type;
        private final @Nullable Object[] components;

        private record Members(Constructor<?> constructor, List<Method> accessors) {}

        StandIn(Object record) throws IOException {
            type = record.getClass();
            List<Method> accessors = MEMBERS.get(type).accessors();
            components = new Object[accessors.size()];
            try {
                for (int i = 0; i < components.length; i++) {
                    components[i] = accessors.get(i).invoke(record);
                }
            } catch (ReflectiveOperationException e) {
                throw new IOException(type.getName() + " cannot be read: " + e.getCause(), e.getCause());
            }
        }

        private Object readResolve() throws ObjectStreamException {
            if (!type.isRecord()) {
                throw new InvalidObjectException(type.getName() + " is not a record");
            }
            try {
                return MEMBERS.get(type).constructor().newInstance(components);
            } catch (ReflectiveOperationException e) {
                throw new InvalidObjectException(
                        type.getName() + " cannot be made: " + Objects.requireNonNullElse(e.getCause(), e));
            }
        }
    }
}
