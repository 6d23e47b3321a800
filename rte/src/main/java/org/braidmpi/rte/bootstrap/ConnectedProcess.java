package org.braidmpi.rte.bootstrap;

import java.util.HashMap;
import java.util.Map;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * A process as it introduces itself to another job.
 *
 * @param node the number of its host within its own job
 * @param machine the same for processes that loopback joins
 * @param secret what a process of another job proves to it; this is not its job's secret
 * @param published its addresses, under the keys of {@link Peers#lookup}
 */
public record ConnectedProcess(
        long job, int rank, int node, String hostName, String machine, Secret secret, Map<String, byte[]> published) {
    public void writeTo(FieldWriter out) {
        out.longInteger(job).integer(rank).integer(node).text(hostName).text(machine);
        out.bytes(secret.bytes()).integer(published.size());
        published.forEach((key, value) -> out.text(key).bytes(value));
    }

    /** Damaged input causes an {@link IllegalArgumentException}. */
    public static ConnectedProcess readFrom(FieldReader in) {
        long job = in.longInteger();
        int rank = in.integer();
        int node = in.integer();
        String hostName = in.text();
        String machine = in.text();
        Secret secret = new Secret(in.bytes());
        Map<String, byte[]> published = new HashMap<>();
        for (int left = in.integer(); left > 0; left--) {
            published.put(in.text(), in.bytes());
        }
        return new ConnectedProcess(job, rank, node, hostName, machine, secret, published);
    }
}
