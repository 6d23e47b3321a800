package org.braidmpi.btl.ofi;

import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * What one end of a link tells the other over the control plane.
 *
 * @param link the number that messages to the sender must carry, beside the token
 * @param window how many fragments the sender takes ahead
 */
record Greeting(Step step, int link, long token, int window, int epoch, byte[] name) {
    enum Step {
        OFFER,

        /** As an offer, for a link that only finds out whether the fabric works. */
        TRIAL,

        /** The fabric has carried nothing for a while. Does the peer live? */
        PING,
        PONG,

        /** The sender has given up puts that may still land, at the receiver's endpoint of that epoch. */
        FENCE
    }

    byte[] encode() {
        return new FieldWriter()
                .integer(step.ordinal())
                .integer(link)
                .longInteger(token)
                .integer(window)
                .integer(epoch)
                .bytes(name)
                .toBytes();
    }

    /** Damaged input causes an {@link IllegalArgumentException}. */
    static Greeting decode(byte[] message) {
        FieldReader in = new FieldReader(message);
        int step = in.integer();
        if (step < 0 || step >= Step.values().length) {
            throw new IllegalArgumentException("ofi has no step " + step);
        }
        return new Greeting(
                Step.values()[step], in.integer(), in.longInteger(), in.integer(), in.integer(), in.bytes());
    }
}
