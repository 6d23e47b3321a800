package org.braidmpi.core.memory;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Copies one scalar from each of many evenly spaced runs into packed memory.
 * Each kind has a loop of its own, so that the compiler sees exact types. {@code index} and {@code stride} count the
 * storage's elements; {@code offset} and {@code step} count packed bytes.
 */
final class Gather {
    private Gather() {}

    static void elements(
            int kind, Object storage, int index, int stride, ByteBuffer packed, int offset, int step, int count) {
        switch (kind) {
            case Storage.DOUBLES -> {
                double[] array = (double[]) storage;
                for (int i = 0; i < count; i++) {
                    packed.putDouble(offset + i * step, array[index + i * stride]);
                }
            }
            case Storage.LONGS -> {
                long[] array = (long[]) storage;
                for (int i = 0; i < count; i++) {
                    packed.putLong(offset + i * step, array[index + i * stride]);
                }
            }
            case Storage.INTS -> {
                int[] array = (int[]) storage;
                for (int i = 0; i < count; i++) {
                    packed.putInt(offset + i * step, array[index + i * stride]);
                }
            }
            case Storage.FLOATS -> {
                float[] array = (float[]) storage;
                for (int i = 0; i < count; i++) {
                    packed.putFloat(offset + i * step, array[index + i * stride]);
                }
            }
            case Storage.SHORTS -> {
                short[] array = (short[]) storage;
                for (int i = 0; i < count; i++) {
                    packed.putShort(offset + i * step, array[index + i * stride]);
                }
            }
            case Storage.CHARS -> {
                char[] array = (char[]) storage;
                for (int i = 0; i < count; i++) {
                    packed.putChar(offset + i * step, array[index + i * stride]);
                }
            }
            case Storage.DOUBLE_BUFFER -> {
                DoubleBuffer buffer = (DoubleBuffer) storage;
                for (int i = 0; i < count; i++) {
                    packed.putDouble(offset + i * step, buffer.get(index + i * stride));
                }
            }
            case Storage.LONG_BUFFER -> {
                LongBuffer buffer = (LongBuffer) storage;
                for (int i = 0; i < count; i++) {
                    packed.putLong(offset + i * step, buffer.get(index + i * stride));
                }
            }
            case Storage.INT_BUFFER -> {
                IntBuffer buffer = (IntBuffer) storage;
                for (int i = 0; i < count; i++) {
                    packed.putInt(offset + i * step, buffer.get(index + i * stride));
                }
            }
            case Storage.FLOAT_BUFFER -> {
                FloatBuffer buffer = (FloatBuffer) storage;
                for (int i = 0; i < count; i++) {
                    packed.putFloat(offset + i * step, buffer.get(index + i * stride));
                }
            }
            default -> throw new IllegalArgumentException("storage kind " + kind);
        }
    }

    static void bytes(
            int width, byte[] array, int index, int stride, ByteBuffer packed, int offset, int step, int count) {
        switch (width) {
            case Long.BYTES -> {
                for (int i = 0; i < count; i++) {
                    packed.putLong(offset + i * step, (long) Columns.ARRAY_LONGS.get(array, index + i * stride));
                }
            }
            case Integer.BYTES -> {
                for (int i = 0; i < count; i++) {
                    packed.putInt(offset + i * step, (int) Columns.ARRAY_INTS.get(array, index + i * stride));
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    packed.put(offset + i * step, array[index + i * stride]);
                }
            }
        }
    }

    static void bytes(
            int width, ByteBuffer buffer, int index, int stride, ByteBuffer packed, int offset, int step, int count) {
        switch (width) {
            case Long.BYTES -> {
                for (int i = 0; i < count; i++) {
                    packed.putLong(offset + i * step, (long) Columns.BUFFER_LONGS.get(buffer, index + i * stride));
                }
            }
            case Integer.BYTES -> {
                for (int i = 0; i < count; i++) {
                    packed.putInt(offset + i * step, (int) Columns.BUFFER_INTS.get(buffer, index + i * stride));
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    packed.put(offset + i * step, buffer.get(index + i * stride));
                }
            }
        }
    }
}
