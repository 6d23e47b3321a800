package org.braidmpi.datatype.type;

import java.util.Arrays;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type.Bounds;
import org.jspecify.annotations.Nullable;

/** Datatypes for a part of a multi-dimensional array. The extent of each is that of the whole array. */
public final class ArrayTypes {
    public static final int ORDER_C = 0;
    public static final int ORDER_FORTRAN = 1;
    public static final int DISTRIBUTE_BLOCK = 0;
    public static final int DISTRIBUTE_CYCLIC = 1;
    public static final int DISTRIBUTE_NONE = 2;
    public static final int DEFAULT_BLOCK = -1;

    private ArrayTypes() {}

    /** A box of {@code subsizes} items with its corner at {@code starts}. */
    public static Type subarray(
            int @Nullable [] sizes, int @Nullable [] subsizes, int @Nullable [] starts, int order, Type old) {
        int[] whole = shape("sizes", sizes, order);
        int[] box = Types.entries("subsizes", subsizes, whole.length);
        int[] corner = Types.entries("starts", starts, whole.length);
        Type type = old;
        for (int step = 0; step < whole.length; step++) {
            int d = dimension(step, whole.length, order);
            require("subsizes[" + d + "]", box[d], 0, whole[d]);
            require("starts[" + d + "]", corner[d], 0, whole[d] - box[d]);
            TypeBuilder row = new TypeBuilder().add(SizeArithmetic.product(corner[d], type.extent()), box[d], type);
            type = spanning("subarray", row, whole[d], type);
        }
        return type;
    }

    /**
     * The share of process {@code rank} of an array dealt out over a grid of processes, which is in row-major order.
     */
    public static Type darray(
            int size,
            int rank,
            int @Nullable [] sizes,
            int @Nullable [] distributions,
            int @Nullable [] blockSizes,
            int @Nullable [] grid,
            int order,
            Type old) {
        int[] whole = shape("sizes", sizes, order);
        int[] how = Types.entries("distributions", distributions, whole.length);
        int[] blocks = Types.entries("blockSizes", blockSizes, whole.length);
        int[] processes = Types.entries("grid", grid, whole.length);
        int[] place = coordinates(size, rank, processes, whole.length);
        Type type = old;
        for (int step = 0; step < whole.length; step++) {
            int d = dimension(step, whole.length, order);
            long block = blockSize(d, how[d], blocks[d], whole[d], processes[d]);
            type = spanning("darray", cyclic(whole[d], block, processes[d], place[d], type), whole[d], type);
        }
        return type;
    }

    /** Every distribution is a cyclic one with some block size. */
    private static long blockSize(int d, int distribution, int given, int length, int processes) {
        require("distributions[" + d + "]", distribution, DISTRIBUTE_BLOCK, DISTRIBUTE_NONE);
        if (distribution == DISTRIBUTE_NONE) {
            return length;
        }
        int least = distribution == DISTRIBUTE_BLOCK ? (length - 1) / processes + 1 : 1;
        if (given == DEFAULT_BLOCK) {
            return least;
        }
        require("blockSizes[" + d + "]", given, least, Integer.MAX_VALUE);
        return Math.min(given, length);
    }

    private static TypeBuilder cyclic(int length, long block, int processes, int place, Type item) {
        TypeBuilder row = new TypeBuilder();
        long first = place * block;
        if (first < length) {
            long cycle = processes * block;
            long whole = (length - first + cycle - block) / cycle;
            long stride = whole > 1 ? SizeArithmetic.product(cycle, item.extent()) : 0;
            row.add(SizeArithmetic.product(first, item.extent()), whole, stride, block, item);
            long last = first + whole * cycle;
            if (last < length) {
                row.add(SizeArithmetic.product(last, item.extent()), length - last, item);
            }
        }
        return row;
    }

    private static int[] coordinates(int size, int rank, int[] grid, int dimensions) {
        require("size", size, 1, Integer.MAX_VALUE);
        require("rank", rank, 0, size - 1);
        int[] place = new int[dimensions];
        long below = 1;
        for (int d = dimensions - 1; d >= 0 && below <= size; d--) {
            require("grid[" + d + "]", grid[d], 1, size);
            place[d] = (int) (rank / below % grid[d]);
            below *= grid[d];
        }
        if (below != size) {
            throw new MpiError(
                    ErrorClass.ARG, "grid is " + Arrays.toString(grid) + ", but its product must be size, " + size);
        }
        return place;
    }

    private static Type spanning(String name, TypeBuilder row, int length, Type item) {
        Bounds bounds = new Bounds(
                0,
                SizeArithmetic.product(length, item.extent()),
                true,
                true,
                item.bounds().alignment());
        return Types.rebound(name, row.build(name, item), bounds);
    }

    private static int[] shape(String name, int @Nullable [] sizes, int order) {
        require("order", order, ORDER_C, ORDER_FORTRAN);
        int[] shape = Types.entries(name, sizes, 1);
        for (int d = 0; d < shape.length; d++) {
            require(name + "[" + d + "]", shape[d], 1, Integer.MAX_VALUE);
        }
        return shape;
    }

    /** The dimension that varies fastest comes at step 0. */
    private static int dimension(int step, int dimensions, int order) {
        return order == ORDER_C ? dimensions - 1 - step : step;
    }

    private static void require(String name, int value, int least, int most) {
        if (value < least || value > most) {
            String range = most == Integer.MAX_VALUE ? "at least " + least : "from " + least + " to " + most;
            throw new MpiError(ErrorClass.ARG, name + " is " + value + ", but must be " + range);
        }
    }
}
