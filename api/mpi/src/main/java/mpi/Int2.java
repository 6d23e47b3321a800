package mpi;

/** Reads and writes the pairs of {@link MPI#INT2}. The one instance is {@link MPI#int2}. */
public final class Int2 extends Struct {
    private final int valueField = addInt();
    private final int indexField = addInt();

    Int2() {}

    @Override
    protected Int2.Data newData() {
        return new Int2.Data();
    }

    /** A live view of one pair. */
    @SuppressWarnings("SameNameButDifferent")
    public final class Data extends Struct.Data {
        /** A view of no memory. Use {@link Struct#getData(ByteBuffer, int)}. */
        public Data() {}

        /** Reads the value. */
        public int getValue() {
            return getInt(valueField);
        }

        /** Reads the index. */
        public int getIndex() {
            return getInt(indexField);
        }

        /** Writes the value. */
        public void putValue(int value) {
            putInt(valueField, value);
        }

        /** Writes the index. */
        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
