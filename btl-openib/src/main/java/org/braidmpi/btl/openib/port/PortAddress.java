package org.braidmpi.btl.openib.port;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.Unavailable;

/**
 * What a peer must know of a port to choose it and to connect to it.
 *
 * @param mtu the library's code, from 1 for 256 bytes to 5 for 4096
 * @param reads how many RDMA reads a connection may have under way, in either direction
 * @param pkeys its table of partition keys, with 0 for those that are not to be used
 * @param gids the first of each kind and subnet, the best first
 */
public record PortAddress(
        String device,
        int number,
        int lid,
        boolean needsGlobalRoute,
        int mtu,
        int gigabits,
        int reads,
        List<Integer> pkeys,
        List<Gid> gids) {

    public static byte[] encode(List<PortAddress> ports) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (PortAddress port : ports) {
                port.write(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static List<PortAddress> decode(byte[] bytes) throws Unavailable {
        List<PortAddress> ports = new ArrayList<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            while (in.available() > 0) {
                ports.add(read(in));
            }
        } catch (IOException | IndexOutOfBoundsException e) {
            throw new Unavailable("the peer's list of ports is malformed", e);
        }
        return ports;
    }

    private void write(DataOutputStream out) throws IOException {
        out.writeUTF(device);
        out.writeByte(number);
        out.writeShort(lid);
        out.writeBoolean(needsGlobalRoute);
        out.writeByte(mtu);
        out.writeShort(gigabits);
        out.writeByte(reads);
        out.writeShort(pkeys.size());
        for (int pkey : pkeys) {
            out.writeShort(pkey);
        }
        out.writeByte(gids.size());
        for (Gid gid : gids) {
            out.writeByte(gid.kind().ordinal());
            out.writeByte(gid.index());
            out.writeByte(gid.prefix());
            out.write(gid.bytes());
        }
    }

    private static PortAddress read(DataInputStream in) throws IOException {
        PortAddress port = new PortAddress(
                in.readUTF(),
                in.readUnsignedByte(),
                in.readUnsignedShort(),
                in.readBoolean(),
                in.readUnsignedByte(),
                in.readUnsignedShort(),
                in.readUnsignedByte(),
                new ArrayList<>(),
                new ArrayList<>());
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            port.pkeys.add(in.readUnsignedShort());
        }
        for (int left = in.readUnsignedByte(); left > 0; left--) {
            Gid.Kind kind = Gid.Kind.values()[in.readUnsignedByte()];
            Gid gid = new Gid(kind, in.readUnsignedByte(), new byte[16], Math.min(128, in.readUnsignedByte()));
            in.readFully(gid.bytes());
            port.gids.add(gid);
        }
        if (port.gids.isEmpty()) {
            throw new IOException("a port has no GID");
        }
        return port;
    }

    boolean isInfiniBand() {
        return gids.get(0).kind() == Gid.Kind.INFINIBAND;
    }

    /** As {@code btl_openib_if_include} writes it. */
    public String name() {
        return device + ":" + number;
    }

    @Override
    public String toString() {
        return name() + " with " + (isInfiniBand() ? "LID " + lid + ", " : "") + gids.get(0);
    }
}
