package org.braidmpi.datatype.reduce;

import java.nio.ByteBuffer;

/** A user's own reduction. */
public interface UserOperation {
    /**
     * Sets each item of {@code inOut} to {@code in op inOut}, where {@code in} stems from the lower ranks.
     *
     * <p>Both buffers are direct, in native order and valid during the call only. They hold {@code count} items in the
     * datatype's own layout, the first at index 0; a type that reaches below its origin is moved up so that its lowest
     * byte lies there. Their limit is at least {@code count} extents.
     */
    void combine(ByteBuffer in, ByteBuffer inOut, int count);
}
