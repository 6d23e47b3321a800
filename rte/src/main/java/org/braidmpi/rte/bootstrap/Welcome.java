package org.braidmpi.rte.bootstrap;

import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/** What an agent tells a rank that joins. The hosts are in the form of {@link ProcessMapping}. */
public record Welcome(
        long jobId,
        byte[] secret,
        int size,
        String hosts,
        String hostName,
        int cores,
        int appNumber,
        int universeSize) {
    public byte[] encode() {
        FieldWriter fields =
                new FieldWriter().longInteger(jobId).bytes(secret).integer(size).text(hosts);
        return fields.text(hostName)
                .integer(cores)
                .integer(appNumber)
                .integer(universeSize)
                .toBytes();
    }

    static Welcome decode(byte[] body) {
        FieldReader in = new FieldReader(body);
        return new Welcome(
                in.longInteger(),
                in.bytes(),
                in.integer(),
                in.text(),
                in.text(),
                in.integer(),
                in.integer(),
                in.integer());
    }

    /** Damaged input causes an {@link IllegalArgumentException}, as in {@link #decode}. */
    JobLayout layoutOf(int rank) {
        JobLayout.checkPlace(rank, size);
        int[] nodes = ProcessMapping.parse(hosts, size);
        if (nodes == null) {
            throw new IllegalArgumentException("the list of the ranks' hosts is damaged");
        }
        Bootstraps.checkSecret(secret);
        return new JobLayout(jobId, rank, nodes, hostName, cores, appNumber, universeSize);
    }
}
