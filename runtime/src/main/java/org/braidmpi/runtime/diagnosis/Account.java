package org.braidmpi.runtime.diagnosis;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What a rank has to say about itself in a report.
 *
 * @param hints whole sentences about likely causes
 */
public record Account(List<Stop> stops, List<String> hints) {
    static final long NO_COLLECTIVE = -1;

    /**
     * One waiting thread.
     *
     * @param place such as "recv at Ring.main(Ring.java:12)"
     * @param awaited what follows "waits for"; empty if the place says it all
     * @param collectiveTag with {@code context}, names the collective that it is in, or is {@link #NO_COLLECTIVE}
     */
    public record Stop(String place, String awaited, long context, long collectiveTag) {}

    void write(DataOutputStream out) throws IOException {
        out.writeInt(stops.size());
        for (Stop stop : stops) {
            out.writeUTF(stop.place);
            out.writeUTF(stop.awaited);
            out.writeLong(stop.context);
            out.writeLong(stop.collectiveTag);
        }
        out.writeInt(hints.size());
        for (String hint : hints) {
            out.writeUTF(hint);
        }
    }

    static Account read(DataInputStream in) throws IOException {
        Account account = new Account(new ArrayList<>(), new ArrayList<>());
        for (int left = in.readInt(); left > 0; left--) {
            account.stops.add(new Stop(in.readUTF(), in.readUTF(), in.readLong(), in.readLong()));
        }
        for (int left = in.readInt(); left > 0; left--) {
            account.hints.add(in.readUTF());
        }
        return account;
    }
}
