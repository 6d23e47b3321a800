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
        /** A reset that has followed several others, so that the rail is not worth another try. */
        RESET_AGAIN,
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

        boolean isReset() {
            return this == RESET || this == RESET_AGAIN;
        }

        boolean isBreak() {
            return isReset() || this == CUT;
        }

        boolean isFailure() {
            return compareTo(RESET) >= 0;
        }
    }

    /**
     * What this means beside the other end's stop. An end that closes its endpoints on purpose resets them at the
     * other, and that may be noticed before its word arrives.
     */
    Stop beside(Stop other) {
        boolean echo = cause.isReset() && !other.cause.isReset() && other.cause != Cause.ANSWER;
        return echo || cause == Cause.RESET_AGAIN
                ? new Stop(echo ? Cause.ANSWER : Cause.CUT, transport, rail, rails, reason, received)
                : this;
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
