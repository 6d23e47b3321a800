package org.braidmpi.runtime.values;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes the code that one would write by hand for a {@link RecordCodec}. It reaches the record through method handles,
 * since its class may be private. They are constants of the new class, so the JIT compiler sees through them.
 */
final class RecordCodecMaker {
    private static final String CODEC = RecordCodec.class.getName().replace('.', '/');
    private static final String BUFFER = "java/nio/ByteBuffer";
    private static final String HANDLE = "java/lang/invoke/MethodHandle";
    private static final String CONSTRUCTOR = "(Ljava/lang/Class;Ljava/lang/String;I)V";

    private static final Handle CLASS_DATA_AT = new Handle(
            Opcodes.H_INVOKESTATIC,
            "java/lang/invoke/MethodHandles",
            "classDataAt",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;I)Ljava/lang/Object;",
            false);

    private final List<MethodHandle> handles = new ArrayList<>();
    private int offset;

    RecordCodec make(Class<?> type, String layout) {
        try {
            ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            out.visit(Opcodes.V17, Opcodes.ACC_FINAL, CODEC + "OfOneClass", null, CODEC, null);
            MethodVisitor code = out.visitMethod(0, "<init>", CONSTRUCTOR, null, null);
            for (int slot = 0; slot < 4; slot++) {
                code.visitVarInsn(slot < 3 ? Opcodes.ALOAD : Opcodes.ILOAD, slot);
            }
            code.visitMethodInsn(Opcodes.INVOKESPECIAL, CODEC, "<init>", CONSTRUCTOR, false);
            end(code, Opcodes.RETURN);
            code = out.visitMethod(0, "write", "(Ljava/lang/Object;L" + BUFFER + ";I)V", null, null);
            write(code, type, 1, 4);
            end(code, Opcodes.RETURN);
            offset = 0;
            code = out.visitMethod(0, "read", "(L" + BUFFER + ";I)Ljava/lang/Object;", null, null);
            read(code, type);
            end(code, Opcodes.ARETURN);
            return (RecordCodec) MethodHandles.lookup()
                    .defineHiddenClassWithClassData(out.toByteArray(), handles, true)
                    .lookupClass()
                    .getDeclaredConstructor(Class.class, String.class, int.class)
                    .newInstance(type, layout, offset);
        } catch (ReflectiveOperationException e) {
            throw new MpiError(ErrorClass.TYPE, "the record " + type.getName() + " cannot be packed: " + e, e);
        }
    }

    /** The record is in the local variable {@code slot}, and those from {@code free} on are unused. */
    private void write(MethodVisitor code, Class<?> type, int slot, int free) throws ReflectiveOperationException {
        code.visitVarInsn(Opcodes.ALOAD, slot);
        code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, "java/lang/Object", "getClass", "()Ljava/lang/Class;", false);
        code.visitInsn(Opcodes.POP);
        for (RecordComponent component : type.getRecordComponents()) {
            Class<?> part = component.getType();
            if (part.isPrimitive()) {
                pushPlace(code, 2, part);
            }
            MethodType accessor = push(code, MethodHandles.lookup().unreflect(Records.opened(component.getAccessor())));
            code.visitVarInsn(Opcodes.ALOAD, slot);
            invoke(code, accessor);
            if (part.isPrimitive()) {
                String parameters = "(I" + stored(part).descriptorString() + ")L" + BUFFER + ";";
                code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, BUFFER, "put" + suffix(part), parameters, false);
                code.visitInsn(Opcodes.POP);
            } else {
                code.visitVarInsn(Opcodes.ASTORE, free);
                write(code, part, free, free + 1);
            }
        }
    }

    /** Leaves the value on the stack. */
    private void read(MethodVisitor code, Class<?> type) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            pushPlace(code, 1, type);
            code.visitMethodInsn(
                    Opcodes.INVOKEVIRTUAL,
                    BUFFER,
                    "get" + suffix(type),
                    "(I)" + stored(type).descriptorString(),
                    false);
            return;
        }
        MethodType constructor = push(code, MethodHandles.lookup().unreflectConstructor(Records.constructorOf(type)));
        for (RecordComponent component : type.getRecordComponents()) {
            read(code, component.getType());
        }
        invoke(code, constructor);
    }

    /** Pushes the buffer and the next index. The index of the record is in the variable after the buffer's. */
    private void pushPlace(MethodVisitor code, int bufferSlot, Class<?> primitive) {
        code.visitVarInsn(Opcodes.ALOAD, bufferSlot);
        code.visitVarInsn(Opcodes.ILOAD, bufferSlot + 1);
        code.visitLdcInsn(offset);
        code.visitInsn(Opcodes.IADD);
        offset += 1 << Storage.shift(Label.kindOf(primitive));
    }

    /** Returns its type, in which Object stands for every class, since the new class may not see the record's. */
    private MethodType push(MethodVisitor code, MethodHandle handle) {
        code.visitLdcInsn(new ConstantDynamic("_", "L" + HANDLE + ";", CLASS_DATA_AT, handles.size()));
        handles.add(handle.asType(handle.type().erase()));
        return handle.type().erase();
    }

    private static void invoke(MethodVisitor code, MethodType type) {
        code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, HANDLE, "invokeExact", type.toMethodDescriptorString(), false);
    }

    private static void end(MethodVisitor code, int returnOpcode) {
        code.visitInsn(returnOpcode);
        code.visitMaxs(0, 0);
    }

    private static Class<?> stored(Class<?> primitive) {
        return primitive == boolean.class ? byte.class : primitive;
    }

    /** Of ByteBuffer's methods, as in putDouble. */
    private static String suffix(Class<?> primitive) {
        String name = primitive.getName();
        return stored(primitive) == byte.class ? "" : Character.toUpperCase(name.charAt(0)) + name.substring(1);
    }
}
