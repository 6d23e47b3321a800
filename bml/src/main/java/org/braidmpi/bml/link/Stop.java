package org.braidmpi.bml.link;

import java.util.Arrays;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.bml.btl.LinkFailure;

/**
 * One end's word that it has closed its endpoints, and how far it had received by then.
 *
 * @param transport with {@code rail}, the way that has failed, or for {@link Cause#BACK} the one that works again
 * @param rails how many rails the transport in use has at this end
 */
record Stop(Cause cause, int transport, int rail, int rails, String reason, long[] received) {
    /** The ordinal goes on the wire. */
    enum Cause {
        /** The other end has stopped. */
        ANSWER,
        /** A better way works again. */
        BACK,
        RESET,
        CUT,
        NO_CONNECTION,
        /** The transport can never reach the peer. */
        UNUSABLE;

        static Cause of(LinkFailure failure) {
            return switch (failure) {
                case RESET -> RESET;
                case CUT -> CUT;
                case NO_CONNECTION -> NO_CONNECTION;
            };
        }

        boolean isFailure() {
            return compareTo(RESET) >= 0;
        }
    }

    FieldWriter writeTo(FieldWriter out) {
        out.integer(cause.ordinal())
                .integer(transport)
                .integer(rail)
                .integer(rails)
                .text(reason);
        for (long position : received) {
            out.longInteger(position);
        }
        return out;
    }

    /** Damaged input causes an {@link IllegalArgumentException}. */
    static Stop readFrom(FieldReader in, int transports) {
        int cause = in.integer();
        int transport = in.integer();
        int rail = in.integer();
        int rails = in.integer();
        String reason = in.text();
        long[] received = new long[Streams.MOST];
        int streams = 0;
        while (in.hasMore() && streams < received.length) {
            received[streams++] = in.longInteger();
        }
        if ((cause | transport | rail | rails) < 0
                || cause >= Cause.values().length
                || transport >= transports
                || rail >= Streams.MOST) {
            throw new IllegalArgumentException(
                    "the cause " + cause + " on rail " + rail + " of transport " + transport);
        }
        return new Stop(Cause.values()[cause], transport, rail, rails, reason, Arrays.copyOf(received, streams));
    }
}
