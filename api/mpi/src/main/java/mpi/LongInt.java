package mpi;

/** Reads and writes the pairs of {@link MPI#LONG_INT}. The one instance is {@link MPI#longInt}. */
public final class LongInt extends Struct {
    private final int valueField = addLong();
    private final int indexField = addInt();

    LongInt() {}

    @Override
    protected LongInt.Data newData() {
        return new LongInt.Data();
    }

    /** A live view of one pair. */
    @SuppressWarnings("SameNameButDifferent")
    public final class Data extends Struct.Data {
        /** A view of no memory. Use {@link Struct#getData(ByteBuffer, int)}. */
        public Data() {}

        /** Reads the value. */
        public long getValue() {
            return getLong(valueField);
        }

        /** Reads the index. */
        public int getIndex() {
            return getInt(indexField);
        }

        /** Writes the value. */
        public void putValue(long value) {
            putLong(valueField, value);
        }

        /** Writes the index. */
        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
