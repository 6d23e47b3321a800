package org.braidmpi.runtime.unwinding;

import java.lang.StackWalker.StackFrame;

/**
 * A compiler copies a {@code finally} block, and the {@code close} of a {@code try} with resources, for each way out.
 * The copy that an exception takes can be reached only through a handler, and so can a {@code catch} block. So an
 * exception is in hand if some frame of the stack stands at such an instruction.
 */
public final class Unwinding {
    private static final ClassValue<ClassCode> CODE = new ClassValue<>() {
        @Override
        protected ClassCode computeValue(Class<?> type) {
            return ClassCode.of(type);
        }
    };

    private Unwinding() {}

    /** Also true if a caller's class file cannot be read, since then it may be so. */
    public static boolean isPossible() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.anyMatch(Unwinding::mayBeInHandler));
    }

    private static boolean mayBeInHandler(StackFrame frame) {
        Class<?> type = frame.getDeclaringClass();
        // A proxy has no class file, and closes nothing of its own.
        return !frame.isNativeMethod()
                && !java.lang.reflect.Proxy.isProxyClass(type)
                && !CODE.get(type)
                        .isOnNormalPath(frame.getMethodName() + frame.getDescriptor(), frame.getByteCodeIndex());
    }
}
