package org.braidmpi.runtime.diagnosis;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.braidmpi.core.bootstrap.FieldReader;
import org.braidmpi.core.bootstrap.FieldWriter;
import org.braidmpi.pml.Pml;

/**
 * A rank at one moment, for {@code braid top} and {@code --timeout}.
 *
 * @param stacks one text for each thread of the program, if they were asked for
 */
public record Snapshot(Doing doing, Counters counters, String transports, Account account, List<String> stacks) {
    public static final long NOT_WAITING = -1;

    /**
     * What its most telling thread does.
     *
     * @param call empty in the program's own code
     * @param site such as "Ring.java:12", or empty
     */
    public record Doing(String call, String site, long waitedNanos, boolean finalized) {}

    /** {@code nanos} is the rank's own clock, by which two snapshots give rates. */
    public record Counters(long nanos, long cpuNanos, long calls, Pml.Gauges messages) {}

    byte[] encode() {
        ByteArrayOutputStream words = new ByteArrayOutputStream();
        try {
            account.write(new DataOutputStream(words));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Pml.Gauges messages = counters.messages;
        FieldWriter out = new FieldWriter();
        out.text(doing.call).text(doing.site).longInteger(doing.waitedNanos).flag(doing.finalized);
        out.longInteger(counters.nanos).longInteger(counters.cpuNanos).longInteger(counters.calls);
        out.longInteger(messages.bytesSent()).longInteger(messages.bytesReceived());
        out.integer(messages.posted()).integer(messages.unexpected()).integer(messages.unanswered());
        return out.text(transports).bytes(words.toByteArray()).texts(stacks).toBytes();
    }

    public static Snapshot decode(byte[] body) {
        FieldReader in = new FieldReader(body);
        try {
            return new Snapshot(
                    new Doing(in.text(), in.text(), in.longInteger(), in.flag()),
                    new Counters(
                            in.longInteger(),
                            in.longInteger(),
                            in.longInteger(),
                            new Pml.Gauges(
                                    in.longInteger(), in.longInteger(), in.integer(), in.integer(), in.integer())),
                    in.text(),
                    Account.read(new DataInputStream(new ByteArrayInputStream(in.bytes()))),
                    in.texts());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
