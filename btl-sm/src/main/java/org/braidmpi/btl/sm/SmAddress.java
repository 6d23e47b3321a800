package org.braidmpi.btl.sm;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.braidmpi.base.error.Unavailable;

/** What a neighbour needs: the segment's name and layout, and the doorbell. */
record SmAddress(String segment, RingLayout geometry, String networkNamespace, int port) {
    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(segment);
            out.writeInt(geometry.rings());
            out.writeInt(geometry.slots());
            out.writeInt(geometry.dataBytes());
            out.writeInt(geometry.chunks());
            out.writeInt(geometry.chunkBytes());
            out.writeUTF(networkNamespace);
            out.writeInt(port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static SmAddress decode(byte[] bytes) throws Unavailable {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            String segment = in.readUTF();
            RingLayout geometry = new RingLayout(in.readInt(), in.readInt(), in.readInt(), in.readInt(), in.readInt());
            return new SmAddress(segment, geometry, in.readUTF(), in.readInt());
        } catch (IOException e) {
            throw new Unavailable("the peer's address is damaged", e);
        }
    }
}
