package org.braidmpi.runtime.values;

import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.runtime.comm.Serialization;
import org.jspecify.annotations.Nullable;

/**
 * Java serialization for short messages. A class is named by its name and version alone, since reading its full
 * description would take longer than all the rest. Any record can be written. The JVM's serialization filter applies.
 * Any thread may use it.
 */
public final class ObjectStreams {
    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

    /** {@code name} is the argument's, for the error. */
    public void write(String name, @Nullable Object value, OutputStream to) {
        try {
            ObjectOutputStream out = new Output(to);
            out.writeObject(value);
            out.flush();
        } catch (Throwable e) {
            throw Serialization.failure(ErrorClass.ARG, name + " cannot be serialized: ", e);
        }
    }

    /** {@code what} says where the object comes from, for the error. */
    public @Nullable Object read(String what, InputStream from) {
        try {
            return new Input(from).readObject();
        } catch (Throwable e) {
            throw Serialization.failure(ErrorClass.OTHER, what + " cannot be deserialized: ", e);
        }
    }

    /** Makes the class known by its name, even to a thread that cannot see its loader. */
    void remember(Class<?> type) {
        classes.putIfAbsent(type.getName(), type);
    }

    Class<?> classNamed(String name) throws ClassNotFoundException {
        Class<?> found = classes.get(name);
        if (found == null) {
            found = Serialization.classNamed(name);
            if (found == null) {
                throw new ClassNotFoundException(name);
            }
            remember(found);
        }
        return found;
    }

    private final class Output extends ObjectOutputStream {
        Output(OutputStream to) throws IOException {
            super(to);
            enableReplaceObject(true);
        }

        @Override
        protected Object replaceObject(Object value) throws IOException {
            if (value instanceof Serializable) {
                return value;
            } else if (value instanceof List<?> view && RecordCodec.arrivesAsItIs(view)) {
                return new ArrayList<>(view);
            }
            return value instanceof Record ? new Records.StandIn(value) : value;
        }

        @Override
        protected void writeClassDescriptor(ObjectStreamClass description) throws IOException {
            remember(description.forClass());
            writeUTF(description.getName());
            writeLong(description.getSerialVersionUID());
        }
    }

    private final class Input extends ObjectInputStream {
        Input(InputStream from) throws IOException {
            super(from);
        }

        @Override
        protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
            String name = readUTF();
            long version = readLong();
            ObjectStreamClass own = ObjectStreamClass.lookupAny(primitiveOrClass(name));
            if (own.getSerialVersionUID() != version) {
                throw new InvalidClassException(name, "the sender has another version of this class");
            }
            return own;
        }

        private Class<?> primitiveOrClass(String name) throws ClassNotFoundException {
            for (int kind = Storage.BYTES; kind <= Storage.DOUBLES; kind++) {
                if (Label.elementOf(kind).getName().equals(name)) {
                    return Label.elementOf(kind);
                }
            }
            return classNamed(name);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) {
            return description.forClass();
        }
    }
}
