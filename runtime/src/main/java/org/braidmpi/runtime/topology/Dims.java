package org.braidmpi.runtime.topology;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Arguments;

/** Picks the shape of a grid. */
public final class Dims {
    private final int[] divisors;
    private final int[] trial;
    private int[] best;
    private int bestSpread = Integer.MAX_VALUE;

    private Dims(int cells, int count) {
        divisors = IntStream.rangeClosed(1, (int) Math.sqrt(cells))
                .filter(d -> cells % d == 0)
                .flatMap(d -> IntStream.of(d, cells / d))
                .distinct()
                .sorted()
                .toArray();
        trial = new int[count];
        best = new int[count];
        search(0, cells, cells);
    }

    /** Fills the zeros of {@code dims}, in falling order and as evenly as can be, so that the product is right. */
    public static void fill(int nodes, int[] dims) {
        if (nodes < 1) {
            throw new MpiError(ErrorClass.DIMS, "nnodes is " + nodes + ", but must be positive");
        }
        int left = nodes;
        int free = 0;
        for (int dim : Arguments.given("dims", dims)) {
            if (dim < 0 || (dim > 0 && left % dim != 0)) {
                throw misfit(nodes, dims);
            }
            free += dim == 0 ? 1 : 0;
            left /= Math.max(1, dim);
        }
        if (free == 0) {
            if (left != 1) {
                throw misfit(nodes, dims);
            }
            return;
        }
        int[] factors = new Dims(left, free).best;
        for (int i = 0, next = 0; i < dims.length; i++) {
            if (dims[i] == 0) {
                dims[i] = factors[next++];
            }
        }
    }

    /** Tries factors in rising order, so that of equal spreads the one with the smallest large factors wins. */
    private void search(int at, int left, int most) {
        if (at == trial.length) {
            int spread = trial[0] - trial[at - 1];
            if (left == 1 && spread < bestSpread) {
                bestSpread = spread;
                best = trial.clone();
            }
            return;
        }
        for (int i = 0; i < divisors.length && divisors[i] <= most; i++) {
            if (left % divisors[i] == 0 && Math.pow(divisors[i], trial.length - at) >= left) {
                trial[at] = divisors[i];
                search(at + 1, left / divisors[i], divisors[i]);
            }
        }
    }

    private static MpiError misfit(int nodes, int[] dims) {
        return new MpiError(
                ErrorClass.DIMS, "dims is " + Arrays.toString(dims) + ", which cannot make a grid of " + nodes);
    }
}
