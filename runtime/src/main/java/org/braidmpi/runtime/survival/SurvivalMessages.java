package org.braidmpi.runtime.survival;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The messages of revocations and agreements. They bypass matching, so no failure of a communicator and no lack of
 * credit holds them up. A fragment's first word is the message's length.
 */
final class SurvivalMessages {
    /** The ordinal goes on the wire, before the communicator's context. */
    enum MessageType {
        REVOKE,
        /** The answer to a revocation of a communicator that the sender has freed, or not yet made. */
        NOT_HERE,
        REPORT,
        PROPOSE,
        HELD,
        COMMIT
    }

    private final Bml bml;
    private final Map<Integer, ByteArrayOutputStream> arriving = new HashMap<>();

    SurvivalMessages(Bml bml) {
        this.bml = bml;
    }

    static FieldWriter begin(MessageType type, long context) {
        return new FieldWriter().integer(type.ordinal()).longInteger(context);
    }

    void send(int peer, FieldWriter message) {
        bml.route(peer).submit(new Message(message.toBytes()));
        // The program may go on to compute before a connection is made.
        bml.progress().background().keepWatch();
    }

    /** Returns the message if this fragment is its last. */
    byte @Nullable [] take(int peer, long total, Region data, int offset, int length) {
        byte[] bytes = new byte[length];
        data.bytes().get(offset, bytes);
        ByteArrayOutputStream message = arriving.computeIfAbsent(peer, sender -> new ByteArrayOutputStream());
        message.writeBytes(bytes);
        if (message.size() < total) {
            return null;
        }
        arriving.remove(peer);
        return message.toByteArray();
    }

    private static final class Message extends Outgoing {
        private final Cursor data;

        Message(byte[] bytes) {
            data = new Cursor().bindBytes(bytes, 0, bytes.length);
        }

        @Override
        protected boolean push(Route route) {
            while (data.remaining() > 0) {
                if (route.sendOrdered(Protocol.SURVIVAL, data.length(), 0, 0, data, (int) data.remaining())
                        == Endpoint.REFUSED) {
                    return false;
                }
            }
            return true;
        }

        @Override
        protected void sent() {}
    }
}
