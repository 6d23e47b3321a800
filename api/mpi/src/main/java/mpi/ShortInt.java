package mpi;

/** Reads and writes the pairs of {@link MPI#SHORT_INT}. The one instance is {@link MPI#shortInt}. */
public final class ShortInt extends Struct {
    private final int valueField = addShort();
    private final int indexField = setOffset(Integer.BYTES).addInt();

    ShortInt() {}

    @Override
    protected ShortInt.Data newData() {
        return new ShortInt.Data();
    }

    /** A live view of one pair. */
    @SuppressWarnings("SameNameButDifferent")
    public final class Data extends Struct.Data {
        /** A view of no memory. Use {@link Struct#getData(ByteBuffer, int)}. */
        public Data() {}

        /** Reads the value. */
        public short getValue() {
            return getShort(valueField);
        }

        /** Reads the index. */
        public int getIndex() {
            return getInt(indexField);
        }

        /** Writes the value. */
        public void putValue(short value) {
            putShort(valueField, value);
        }

        /** Writes the index. */
        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
