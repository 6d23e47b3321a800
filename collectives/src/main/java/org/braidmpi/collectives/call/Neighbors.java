package org.braidmpi.collectives.call;

/**
 * A rank's neighbours in a topology, in the order of the blocks. A negative rank stands for none.
 *
 * @param paired whether they come as the lower and the upper neighbour of each dimension of a grid
 */
public record Neighbors(int[] sources, int[] destinations, boolean paired) {
    public static final Neighbors NONE = new Neighbors(new int[0], new int[0], false);
}
