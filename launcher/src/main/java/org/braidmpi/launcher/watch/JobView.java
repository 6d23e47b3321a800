package org.braidmpi.launcher.watch;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.report.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment.
 *
 * @param pid that of its mpirun, on {@code host}
 * @param ranks empty if only the job's name was asked for
 */
public record JobView(long pid, String host, String command, int size, long ageNanos, List<Answer> ranks) {
    /** What a rank said. The body is a {@link Snapshot} if the topic is {@link ReportTopic#STATE}. */
    public record Answer(String host, ReportTopic topic, byte[] body) {
        public @Nullable Snapshot snapshot() {
            return topic == ReportTopic.STATE ? Snapshot.decode(body) : null;
        }
    }

    byte[] encode() {
        FieldWriter out = new FieldWriter().longInteger(pid).text(host).text(command);
        out.integer(size).longInteger(ageNanos);
        for (Answer answer : ranks) {
            out.text(answer.host).integer(answer.topic.ordinal()).bytes(answer.body);
        }
        return out.toBytes();
    }

    public static JobView decode(byte[] body) {
        FieldReader in = new FieldReader(body);
        JobView view =
                new JobView(in.longInteger(), in.text(), in.text(), in.integer(), in.longInteger(), new ArrayList<>());
        while (in.hasMore()) {
            view.ranks.add(new Answer(in.text(), ReportTopic.values()[in.integer()], in.bytes()));
        }
        return view;
    }
}
