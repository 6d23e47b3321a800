package org.braidmpi.datatype.memory;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Recognises the buffers of a confined {@code java.lang.foreign.Arena}, which only their own thread may touch. */
public final class Confinement {
    public static final String ADVICE = "allocate it in Arena.ofShared() or Arena.ofAuto()";

    private static final boolean POSSIBLE = Runtime.version().feature() >= 22;

    private Confinement() {}

    public static boolean isConfined(@Nullable Object buffer) {
        return POSSIBLE
                && (buffer instanceof Pieces pieces
                        ? pieces.isConfined()
                        : buffer instanceof Buffer nio && nio.isDirect() && Foreign.isConfined(nio));
    }

    /** For memory that another thread may come to touch, because it moves the rank's messages. */
    public static void refuse(String name, @Nullable Object buffer) {
        if (isConfined(buffer)) {
            throw new MpiError(
                    ErrorClass.BUFFER,
                    name + " lies in a confined arena, but another thread may move its data in this call; " + ADVICE);
        }
    }

    /** Braid is built for Java 17, which lacks these classes. */
    private static final class Foreign {
        private static final Thread STRANGER = new Thread("braid-stranger");
        private static final MethodHandle IS_ACCESSIBLE = findIsAccessible();

        private static MethodHandle findIsAccessible() {
            try {
                Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
                MethodHandles.Lookup lookup = MethodHandles.publicLookup();
                return MethodHandles.filterArguments(
                        lookup.findVirtual(
                                segment, "isAccessibleBy", MethodType.methodType(boolean.class, Thread.class)),
                        0,
                        lookup.findStatic(segment, "ofBuffer", MethodType.methodType(segment, Buffer.class)));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        static boolean isConfined(Buffer buffer) {
            try {
                return !(boolean) IS_ACCESSIBLE.invokeExact(buffer, STRANGER);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
