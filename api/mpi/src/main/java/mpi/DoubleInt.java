package mpi;

/** Reads and writes the pairs of {@link MPI#DOUBLE_INT}. The one instance is {@link MPI#doubleInt}. */
public final class DoubleInt extends Struct {
    private final int valueField = addDouble();
    private final int indexField = addInt();

    DoubleInt() {}

    @Override
    protected DoubleInt.Data newData() {
        return new DoubleInt.Data();
    }

    /** A live view of one pair. */
    @SuppressWarnings("SameNameButDifferent")
    public final class Data extends Struct.Data {
        /** A view of no memory. Use {@link Struct#getData(ByteBuffer, int)}. */
        public Data() {}

        /** Reads the value. */
        public double getValue() {
            return getDouble(valueField);
        }

        /** Reads the index. */
        public int getIndex() {
            return getInt(indexField);
        }

        /** Writes the value. */
        public void putValue(double value) {
            putDouble(valueField, value);
        }

        /** Writes the index. */
        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
