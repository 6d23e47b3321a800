package org.braidmpi.core.memory;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Copies one scalar into each of many evenly spaced runs from packed memory: the mirror image of {@link Gather}.
 * {@code index} and {@code stride} count the storage's elements; {@code offset} and {@code step} count packed bytes.
 */
final class Scatter {
    private Scatter() {}

    static void elements(
            int kind, Object storage, int index, int stride, ByteBuffer packed, int offset, int step, int count) {
        switch (kind) {
            case Storage.DOUBLES -> {
                double[] array = (double[]) storage;
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.getDouble(offset + i * step);
                }
            }
            case Storage.LONGS -> {
                long[] array = (long[]) storage;
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.getLong(offset + i * step);
                }
            }
            case Storage.INTS -> {
                int[] array = (int[]) storage;
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.getInt(offset + i * step);
                }
            }
            case Storage.FLOATS -> {
                float[] array = (float[]) storage;
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.getFloat(offset + i * step);
                }
            }
            case Storage.SHORTS -> {
                short[] array = (short[]) storage;
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.getShort(offset + i * step);
                }
            }
            case Storage.CHARS -> {
                char[] array = (char[]) storage;
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.getChar(offset + i * step);
                }
            }
            case Storage.DOUBLE_BUFFER -> {
                DoubleBuffer buffer = (DoubleBuffer) storage;
                for (int i = 0; i < count; i++) {
                    buffer.put(index + i * stride, packed.getDouble(offset + i * step));
                }
            }
            case Storage.LONG_BUFFER -> {
                LongBuffer buffer = (LongBuffer) storage;
                for (int i = 0; i < count; i++) {
                    buffer.put(index + i * stride, packed.getLong(offset + i * step));
                }
            }
            case Storage.INT_BUFFER -> {
                IntBuffer buffer = (IntBuffer) storage;
                for (int i = 0; i < count; i++) {
                    buffer.put(index + i * stride, packed.getInt(offset + i * step));
                }
            }
            case Storage.FLOAT_BUFFER -> {
                FloatBuffer buffer = (FloatBuffer) storage;
                for (int i = 0; i < count; i++) {
                    buffer.put(index + i * stride, packed.getFloat(offset + i * step));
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
                    Columns.ARRAY_LONGS.set(array, index + i * stride, packed.getLong(offset + i * step));
                }
            }
            case Integer.BYTES -> {
                for (int i = 0; i < count; i++) {
                    Columns.ARRAY_INTS.set(array, index + i * stride, packed.getInt(offset + i * step));
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    array[index + i * stride] = packed.get(offset + i * step);
                }
            }
        }
    }

    static void bytes(
            int width, ByteBuffer buffer, int index, int stride, ByteBuffer packed, int offset, int step, int count) {
        switch (width) {
            case Long.BYTES -> {
                for (int i = 0; i < count; i++) {
                    Columns.BUFFER_LONGS.set(buffer, index + i * stride, packed.getLong(offset + i * step));
                }
            }
            case Integer.BYTES -> {
                for (int i = 0; i < count; i++) {
                    Columns.BUFFER_INTS.set(buffer, index + i * stride, packed.getInt(offset + i * step));
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    buffer.put(index + i * stride, packed.get(offset + i * step));
                }
            }
        }
    }
}
