package mpi;

/** Reads and writes the pairs of {@link MPI#FLOAT_INT}. The one instance is {@link MPI#floatInt}. */
public final class FloatInt extends Struct {
    private final int valueField = addFloat();
    private final int indexField = addInt();

    FloatInt() {}

    @Override
    protected FloatInt.Data newData() {
        return new FloatInt.Data();
    }

    /** A live view of one pair. */
    @SuppressWarnings("SameNameButDifferent")
    public final class Data extends Struct.Data {
        /** A view of no memory. Use {@link Struct#getData(ByteBuffer, int)}. */
        public Data() {}

        /** Reads the value. */
        public float getValue() {
            return getFloat(valueField);
        }

        /** Reads the index. */
        public int getIndex() {
            return getInt(indexField);
        }

        /** Writes the value. */
        public void putValue(float value) {
            putFloat(valueField, value);
        }

        /** Writes the index. */
        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
