package org.braidmpi.runtime.unwinding;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The instructions of a class's methods, from its class file (chapter 4 of the JVM's specification). */
final class ClassCode {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;

    /** The bytes of each other kind of constant, by its tag. */
    private static final int[] CONSTANT_BYTES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final Map<String, ByteBuffer> methods = new HashMap<>();
    private final Map<String, BitSet> normalPaths = new ConcurrentHashMap<>();

    private ClassCode() {}

    /** Has no methods if the class file is not to be had, or is of an unknown form. */
    static ClassCode of(Class<?> type) {
        ClassCode code = new ClassCode();
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (in != null) {
                code.read(ByteBuffer.wrap(in.readAllBytes()));
            }
            return code;
        } catch (IOException | RuntimeException unreadable) {
            return new ClassCode();
        }
    }

    /** Whether the method, by name and descriptor, can come to the call at this index with no exception thrown. */
    boolean isOnNormalPath(String method, int index) {
        ByteBuffer code = methods.get(method);
        return code != null
                && index >= 0
                && normalPaths
                        .computeIfAbsent(method, unused -> NormalPath.callsOf(code))
                        .get(index);
    }

    private void read(ByteBuffer file) throws IOException {
        skip(file, 8); // Magic and version
        Map<Integer, String> texts = readTexts(file);
        skip(file, 6); // Flags, class and superclass
        skip(file, 2 * file.getChar()); // Interfaces
        readMembers(file, texts); // Fields, which have no code
        readMembers(file, texts);
    }

    private static Map<Integer, String> readTexts(ByteBuffer file) throws IOException {
        Map<Integer, String> texts = new HashMap<>();
        int count = file.getChar();
        for (int index = 1; index < count; index++) {
            int tag = file.get();
            if (tag == UTF8) {
                byte[] lengthAndText = new byte[2 + file.getChar(file.position())];
                file.get(lengthAndText);
                texts.put(index, new DataInputStream(new ByteArrayInputStream(lengthAndText)).readUTF());
            } else {
                skip(file, CONSTANT_BYTES[tag]);
                index += tag == LONG || tag == DOUBLE ? 1 : 0;
            }
        }
        return texts;
    }

    private void readMembers(ByteBuffer file, Map<Integer, String> texts) {
        for (int members = file.getChar(); members > 0; members--) {
            skip(file, 2); // Flags
            String member = texts.get((int) file.getChar()) + texts.get((int) file.getChar());
            for (int attributes = file.getChar(); attributes > 0; attributes--) {
                boolean isCode = "Code".equals(texts.get((int) file.getChar()));
                int length = file.getInt();
                if (isCode) {
                    // The sizes of the stack and the locals come first, then the length.
                    methods.put(member, file.slice(file.position() + 8, file.getInt(file.position() + 4)));
                }
                skip(file, length);
            }
        }
    }

    private static void skip(ByteBuffer file, int bytes) {
        file.position(file.position() + bytes);
    }
}
