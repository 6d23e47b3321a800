package org.braidmpi.runtime.unwinding;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/** Follows a method's jumps from its start, leaving out exception handlers. */
final class NormalPath {
    private static final int IINC = 132;
    private static final int IFEQ = 153;
    private static final int GOTO = 167;
    private static final int JSR = 168;
    private static final int RET = 169;
    private static final int TABLESWITCH = 170;
    private static final int LOOKUPSWITCH = 171;
    private static final int RETURN = 177;
    private static final int INVOKEVIRTUAL = 182;
    private static final int INVOKEDYNAMIC = 186;
    private static final int ATHROW = 191;
    private static final int WIDE = 196;
    private static final int IFNULL = 198;
    private static final int IFNONNULL = 199;
    private static final int GOTO_W = 200;

    private NormalPath() {}

    /** The indices of the calls that are reached. */
    static BitSet callsOf(ByteBuffer code) {
        BitSet reached = new BitSet();
        BitSet calls = new BitSet();
        Deque<Integer> open = new ArrayDeque<>(List.of(0));
        while (!open.isEmpty()) {
            int at = open.pop();
            if (!reached.get(at)) {
                reached.set(at);
                int opcode = Byte.toUnsignedInt(code.get(at));
                calls.set(at, opcode >= INVOKEVIRTUAL && opcode <= INVOKEDYNAMIC);
                addSuccessors(code, at, opcode, open);
            }
        }
        return calls;
    }

    private static void addSuccessors(ByteBuffer code, int at, int opcode, Deque<Integer> open) {
        if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            int table = (at + 4) & -4;
            boolean dense = opcode == TABLESWITCH;
            int cases = dense ? code.getInt(table + 8) - code.getInt(table + 4) + 1 : code.getInt(table + 4);
            open.push(at + code.getInt(table));
            for (int i = 0; i < cases; i++) {
                open.push(at + code.getInt(table + 12 + (dense ? 4 : 8) * i));
            }
            return;
        }
        if ((opcode >= IFEQ && opcode <= JSR) || opcode == IFNULL || opcode == IFNONNULL) {
            open.push(at + code.getShort(at + 1));
        } else if (opcode >= GOTO_W) {
            open.push(at + code.getInt(at + 1));
        }
        if (opcode != GOTO && opcode != GOTO_W && opcode != ATHROW && (opcode < RET || opcode > RETURN)) {
            open.push(at + length(code, at, opcode));
        }
    }

    /** By the table in chapter 6 of the JVM's specification. */
    private static int length(ByteBuffer code, int at, int opcode) {
        return switch (opcode) {
            case 16, 18, 21, 22, 23, 24, 25, 54, 55, 56, 57, 58, 188 -> 2;
            case 17, 19, 20, IINC, 178, 179, 180, 181, 182, 183, 184, 187, 189, 192, 193, IFNULL, IFNONNULL -> 3;
            case 197 -> 4;
            case 185, 186, 201 -> 5;
            case WIDE -> Byte.toUnsignedInt(code.get(at + 1)) == IINC ? 6 : 4;
            default -> opcode >= IFEQ && opcode <= JSR ? 3 : 1;
        };
    }
}
