package org.braidmpi;

import java.lang.reflect.Array;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.service.TypedMessages;
import org.braidmpi.runtime.values.Packer;
import org.braidmpi.runtime.values.Sequences;
import org.jspecify.annotations.Nullable;

/**
 * A communicator whose ranks lie on a Cartesian grid, numbered with the last coordinate changing fastest. A rank's
 * neighbours are, for each dimension in turn, the one below and the one above.
 */
public final class Grid extends Communicator {
    private final org.braidmpi.runtime.topology.Grid layout;

    /** A context of their own keeps halos from the program's receives. */
    private final Communicator halos;

    private final int dimensions;
    private final int[] neighbors;
    private final long[] sentFrom;
    private final long[] sentTo;
    private final long[] haloFrom;
    private final long[] haloTo;
    private final Slice sent;
    private final Slice halo;

    Grid(org.braidmpi.runtime.comm.Communicator comm, Packer packer) {
        super(comm, packer);
        layout = org.braidmpi.runtime.topology.Grid.of(comm);
        halos = new Communicator(services.call("grid", Communicators::sibling), packer);
        halos.services.comm().setName("the grid");
        dimensions = layout.dims().length;
        neighbors = layout.neighbors().sources();
        sentFrom = new long[dimensions];
        sentTo = new long[dimensions];
        haloFrom = new long[dimensions];
        haloTo = new long[dimensions];
        sent = new Slice(null, sentFrom, sentTo, null, false);
        halo = new Slice(null, haloFrom, haloTo, null, false);
    }

    /** The number of ranks in each dimension. */
    public int[] shape() {
        return layout.dims().clone();
    }

    /** This rank's place. */
    public int[] coordinates() {
        return layout.coords(rank());
    }

    /** The rank at a place. Coordinates wrap round in a periodic dimension. */
    public int rankAt(int... coordinates) {
        return services.call("rankAt", comm -> layout.rankAt(coordinates));
    }

    /** The rank so many steps from this one, or {@link #NO_RANK} past an edge. */
    public int neighbor(int dimension, int steps) {
        return services.call("neighbor", comm -> layout.shift(dimension, steps));
    }

    /**
     * Collective. Fills the outer {@code width} layers of a nested array of primitives, corners included, with the
     * nearest inner layers of the neighbours' arrays. Layers at an edge that is not periodic stay as they are. The
     * array's first dimensions are the grid's, and neighbours' arrays must be equally long along their common side.
     */
    public void exchangeHalo(Object array, int width) {
        TypedMessages messages = halos.services.messages("exchangeHalo");
        long cell = measure(array, width);
        try {
            for (int d = 0; d < dimensions; d++) {
                long length = sentTo[d];
                for (int side = 0; side < 2; side++) {
                    sentFrom[d] = side == 0 ? width : length - 2L * width;
                    haloFrom[d] = side == 0 ? length - width : 0;
                    sentTo[d] = sentFrom[d] + width;
                    haloTo[d] = haloFrom[d] + width;
                    exchange(messages, array, cell, neighbors[2 * d + side], neighbors[2 * d + 1 - side], 2 * d + side);
                }
                // Later dimensions carry these layers too, which fills the corners.
                sentFrom[d] = haloFrom[d] = 0;
                sentTo[d] = haloTo[d] = length;
            }
        } finally {
            sent.in(null);
            halo.in(null);
        }
    }

    private void exchange(TypedMessages messages, Object array, long cell, int dest, int source, int tag) {
        long arrived = messages.sendReceiveInto("exchangeHalo", sent.in(array), dest, halo.in(array), source, tag);
        long expected = cell;
        for (int d = 0; d < dimensions; d++) {
            expected *= haloTo[d] - haloFrom[d];
        }
        if (source != NO_RANK && arrived != expected) {
            throw refusal("rank " + source + " sent " + arrived + " elements, which do not fill this rank's side of "
                    + expected);
        }
    }

    /** Makes both slices the whole array. Returns the elements of one cell, which are more than 1 in a deeper array. */
    private long measure(@Nullable Object array, int width) {
        Object level = array;
        for (int d = 0; d < dimensions; d++) {
            if (level == null || !level.getClass().isArray()) {
                throw refusal("array is " + Sequences.describe(array) + ", but must be an array of at least "
                        + dimensions + " dimensions");
            }
            int length = Array.getLength(level);
            if (width < 0 || length < 3L * width) {
                throw refusal("width is " + width + ", but must be from 0 to a third of the array's length " + length
                        + " in dimension " + d);
            }
            sentFrom[d] = haloFrom[d] = 0;
            sentTo[d] = haloTo[d] = length;
            level = level instanceof Object[] rows && length > 0 ? rows[0] : null;
        }
        long cell = 1;
        while (level != null && level.getClass().isArray()) {
            cell *= Array.getLength(level);
            level = level instanceof Object[] rows && rows.length > 0 ? rows[0] : null;
        }
        return cell;
    }

    private BraidException refusal(String reason) {
        return Calls.API.raise(services.comm(), "exchangeHalo", new MpiError(ErrorClass.ARG, reason));
    }

    /** Also ends the halo exchanges of the other ranks. */
    @Override
    public void revoke() {
        super.revoke();
        halos.revoke();
    }

    @Override
    public void close() {
        halos.close();
        super.close();
    }
}
