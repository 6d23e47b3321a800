package org.braidmpi.datatype.reduce;

/** A stack of places where pieces of operands are laid out as one sort of operation needs them. */
interface OperandStack {
    /** Enough for a tree over any number of operands. */
    int SLOTS = Integer.SIZE + 1;

    /** The most bytes that a slot takes: some whole items. */
    long pieceBytes(Reduction reduction);

    void load(Reduction reduction, int slot, Operand from, long at, int bytes);

    /** Sets a slot to {@code slot op next}, and leaves anything in the next. */
    void merge(Reduction reduction, int slot, int bytes);

    /** Copies the first slot out. */
    void store(Operand to, long at, int bytes);
}
