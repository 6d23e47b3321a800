package mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import mpjbuf.Buffer;
import mpjbuf.PackedBytes;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.pack.Packing;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Serialization;
import org.jspecify.annotations.Nullable;

/** Pack and Unpack. Primitives are packed as they are sent; the objects of one call are a length and a stream. */
final class Packer {
    private Packer() {}

    /** {@code outbuf} is a {@link Buffer} or a byte array. */
    static int pack(@Nullable Object inbuf, int offset, int count, Datatype type, Object outbuf, int position) {
        Arguments.given(ErrorClass.BUFFER, "outbuf", outbuf);
        if (Datatype.given("datatype", type).holdsObjects()) {
            ByteArrayOutputStream stream = new ByteArrayOutputStream();
            Object[] objects = {new Slots("inbuf", inbuf, offset, count, type).read()};
            Serialization.write("an object of inbuf", stream, objects);
            int next = pack(new int[] {stream.size()}, 0, 1, MPI.INT, outbuf, position);
            return pack(stream.toByteArray(), 0, stream.size(), MPI.BYTE, outbuf, next);
        }
        type.requireArray("inbuf", inbuf, count);
        if (!(outbuf instanceof Buffer buffer)) {
            return Packing.pack(inbuf, type.bytes(offset), count, type.layout, outbuf, position);
        }
        BufferCheck.readable("inbuf", inbuf, type.bytes(offset), count, type.layout);
        int start = buffer.content().claim(position, Packing.packSize(count, type.layout));
        return Packing.pack(
                inbuf, type.bytes(offset), count, type.layout, buffer.content().array(), start);
    }

    /** {@code inbuf} is a {@link Buffer} or a byte array. */
    static int unpack(Object inbuf, int position, @Nullable Object outbuf, int offset, int count, Datatype type) {
        if (!(Arguments.given(ErrorClass.BUFFER, "inbuf", inbuf) instanceof Buffer buffer)) {
            return unpack(ByteBuffer.wrap((byte[]) inbuf), position, outbuf, offset, count, type);
        }
        PackedBytes packed = buffer.content();
        ByteBuffer bytes = ByteBuffer.wrap(packed.array()).slice(0, packed.size());
        int end = unpack(bytes, packed.readStart(position), outbuf, offset, count, type);
        packed.setReadPosition(end);
        return end;
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private static int unpack(
            ByteBuffer bytes, int position, @Nullable Object outbuf, int offset, int count, Datatype type) {
        if (!Datatype.given("datatype", type).holdsObjects()) {
            type.requireArray("outbuf", outbuf, count);
            return Packing.unpack(bytes, position, outbuf, type.bytes(offset), count, type.layout);
        }
        Slots slots = new Slots("outbuf", outbuf, offset, count, type);
        int[] length = new int[1];
        int start = unpack(bytes, position, length, 0, 1, MPI.INT);
        String what = "the data at position " + position + " of inbuf";
        if (length[0] < 0
                || length[0] > bytes.limit() - start
                || !(Serialization.read(what, new ByteArrayInputStream(bytes.array(), start, length[0]), 1)[0]
                        instanceof Object[] objects)) {
            throw new MpiError(ErrorClass.TYPE, what + " was not packed as OBJECT");
        }
        if (objects.length != slots.size()) {
            throw new MpiError(
                    ErrorClass.COUNT,
                    "outcount asks for " + slots.size() + " objects, but " + objects.length + " were packed together");
        }
        slots.write(objects);
        return start + length[0];
    }
}
