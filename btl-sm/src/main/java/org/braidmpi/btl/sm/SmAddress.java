package org.braidmpi.btl.sm;

import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.Unavailable;

/** What a neighbour needs: the segment's name and layout, and the doorbell. */
record SmAddress(String segment, RingLayout geometry, String networkNamespace, int port) {
    byte[] encode() {
        return new FieldWriter()
                .text(segment)
                .integer(geometry.rings())
                .integer(geometry.slots())
                .integer(geometry.dataBytes())
                .integer(geometry.chunks())
                .integer(geometry.chunkBytes())
                .text(networkNamespace)
                .integer(port)
                .toBytes();
    }

    static SmAddress decode(byte[] bytes) throws Unavailable {
        try {
            FieldReader in = new FieldReader(bytes);
            String segment = in.text();
            RingLayout geometry = new RingLayout(in.integer(), in.integer(), in.integer(), in.integer(), in.integer());
            return new SmAddress(segment, geometry, in.text(), in.integer());
        } catch (IllegalArgumentException e) {
            throw new Unavailable("the peer's address is damaged", e);
        }
    }
}
