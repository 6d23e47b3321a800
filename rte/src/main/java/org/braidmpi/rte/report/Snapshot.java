package org.braidmpi.rte.report;

import java.util.List;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * A rank at one moment, for {@code braid top} and {@code --timeout}.
 *
 * @param stacks one text for each thread of the program, if they were asked for
 */
public record Snapshot(Doing doing, Counters counters, String transports, WaitReport waitReport, List<String> stacks) {
    public static final long NOT_WAITING = -1;

    /**
     * What its most telling thread does.
     *
     * @param call empty in the program's own code
     * @param site such as "Ring.java:12", or empty
     */
    public record Doing(String call, String site, long waitedNanos, boolean finalized) {}

    /** {@code nanos} is the rank's own clock, by which two snapshots give rates. */
    public record Counters(long nanos, long cpuNanos, long calls, Messages messages) {}

    /** The bytes of all messages so far, and the lengths of the queues. */
    public record Messages(long bytesSent, long bytesReceived, int posted, int unexpected, int unanswered) {}

    public byte[] encode() {
        Messages messages = counters.messages;
        FieldWriter out = new FieldWriter();
        out.text(doing.call).text(doing.site).longInteger(doing.waitedNanos).flag(doing.finalized);
        out.longInteger(counters.nanos).longInteger(counters.cpuNanos).longInteger(counters.calls);
        out.longInteger(messages.bytesSent()).longInteger(messages.bytesReceived());
        out.integer(messages.posted()).integer(messages.unexpected()).integer(messages.unanswered());
        waitReport.writeTo(out.text(transports));
        return out.texts(stacks).toBytes();
    }

    public static Snapshot decode(byte[] body) {
        FieldReader in = new FieldReader(body);
        return new Snapshot(
                new Doing(in.text(), in.text(), in.longInteger(), in.flag()),
                new Counters(
                        in.longInteger(),
                        in.longInteger(),
                        in.longInteger(),
                        new Messages(in.longInteger(), in.longInteger(), in.integer(), in.integer(), in.integer())),
                in.text(),
                WaitReport.readFrom(in),
                in.texts());
    }
}
