package org.braidmpi.rte.control;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.rte.bootstrap.Secret;

/** All that a caller needs, as text that survives a shell, a file and a copy by hand. Whoever has it may connect. */
record PortName(long id, Secret secret, ListenAddresses listenAddresses) {
    private static final String PREFIX = "braid-port:";

    String encode() {
        byte[] address = listenAddresses.encode();
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + Secret.KEY_BYTES + address.length);
        bytes.putLong(id).put(secret.bytes()).put(address);
        return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    static PortName decode(String name) throws Unavailable {
        if (!name.startsWith(PREFIX)) {
            throw new Unavailable("the name of a port starts with " + PREFIX);
        }
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(name.substring(PREFIX.length())));
            long id = bytes.getLong();
            byte[] key = new byte[Secret.KEY_BYTES];
            byte[] address = new byte[bytes.get(key).remaining()];
            bytes.get(address);
            return new PortName(id, new Secret(key), ListenAddresses.decode(address));
        } catch (IllegalArgumentException | BufferUnderflowException | Unavailable e) {
            throw new Unavailable("the name is damaged or cut short", e);
        }
    }
}
