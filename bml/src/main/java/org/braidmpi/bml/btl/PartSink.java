package org.braidmpi.bml.btl;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * Takes a long fragment in parts, so that a transport can put its payload straight where it belongs. The parts follow
 * the start in order, and no other fragment of the same endpoint comes between.
 */
public interface PartSink {
    /** The header. Returns false, and has done nothing, if the fragment must be delivered whole. */
    boolean start(int peer, int kind, long h0, long h1, long h2);

    /**
     * A cursor that stands where the payload from {@code done} on belongs, if so many bytes fit there. Otherwise null,
     * and they must be {@linkplain #part handed up}. It is valid until the next call of any other method.
     */
    @Nullable
    Cursor place(int peer, int kind, long h0, long h1, int done, int length);

    /** So many bytes of the payload have come. With no region, the transport has put them in their {@link #place}. */
    void part(int peer, int kind, long h0, long h1, int done, @Nullable Region data, int offset, int length);
}
