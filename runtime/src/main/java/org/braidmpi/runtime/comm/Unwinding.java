package org.braidmpi.runtime.comm;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Tells a {@code close} whether an exception is leaving the try block that it ends. Java does not say, but javac calls
 * {@code close} from two places, and only the one for an exception is followed by code that throws it again.
 */
public final class Unwinding extends ClassReader {
    /** {@code catch (Throwable t) { thrown.addSuppressed(t); } throw thrown;} */
    private static final List<Integer> RETHROW = List.of(
            Opcodes.GOTO,
            Opcodes.ASTORE,
            Opcodes.ALOAD,
            Opcodes.ALOAD,
            Opcodes.INVOKEVIRTUAL,
            Opcodes.ALOAD,
            Opcodes.ATHROW);

    private final StackWalker.StackFrame frame;
    private final List<Integer> following = new ArrayList<>();
    private int instruction;

    private Unwinding(InputStream code, StackWalker.StackFrame frame) throws IOException {
        super(code);
        this.frame = frame;
    }

    /** Of the method that calls this one. It is false if the code that called that cannot be read. */
    public static boolean isUnderWay() {
        StackWalker.StackFrame frame = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(new SecondCaller());
        if (frame == null) {
            return false;
        }
        try (InputStream code = frame.getDeclaringClass()
                .getResourceAsStream("/" + frame.getClassName().replace('.', '/') + ".class")) {
            return code != null && new Unwinding(code, frame).isFollowedByRethrow();
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }

    /** No lambda, since the first one costs a JVM tens of milliseconds. */
    private static final class SecondCaller
            implements Function<Stream<StackWalker.StackFrame>, StackWalker.@Nullable StackFrame> {
        @Override
        public StackWalker.@Nullable StackFrame apply(Stream<StackWalker.StackFrame> frames) {
            Iterator<StackWalker.StackFrame> each = frames.iterator();
            each.next();
            each.next();
            return each.hasNext() ? each.next() : null;
        }
    }

    @Override
    protected void readBytecodeInstructionOffset(int offset) {
        instruction = offset;
    }

    private void note(int opcode) {
        if (instruction > frame.getByteCodeIndex() && following.size() < RETHROW.size()) {
            following.add(opcode);
        }
    }

    private boolean isFollowedByRethrow() {
        MethodVisitor calls = new MethodVisitor(Opcodes.ASM9) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean ofInterface) {
                note(name.equals("addSuppressed") ? opcode : Opcodes.NOP);
            }

            @Override
            public void visitJumpInsn(int opcode, Label target) {
                note(opcode);
            }

            @Override
            public void visitVarInsn(int opcode, int variable) {
                note(opcode);
            }

            @Override
            public void visitInsn(int opcode) {
                note(opcode);
            }
        };
        ClassVisitor methods = new ClassVisitor(Opcodes.ASM9) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, String signature, String[] thrown) {
                return name.equals(frame.getMethodName()) && descriptor.equals(frame.getDescriptor()) ? calls : null;
            }
        };
        accept(methods, SKIP_DEBUG | SKIP_FRAMES);
        return following.equals(RETHROW);
    }
}
