package org.braidmpi.rte.report;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * What a rank says about its waits in a report.
 *
 * @param hints whole sentences about likely causes
 */
public record WaitReport(List<Stop> stops, List<String> hints) {
    /**
     * One waiting thread.
     *
     * @param place such as "recv at Ring.main(Ring.java:12)"
     * @param awaited what follows "waits for"; empty if the place says it all
     * @param turn names a communicator and a place in its order of collectives; empty outside a collective
     * @param collective the call that this rank made at that place, such as "bcast with root 2"
     */
    public record Stop(String place, String awaited, String turn, String collective) {
        public Stop(String place, String awaited) {
            this(place, awaited, "", "");
        }
    }

    public void writeTo(FieldWriter out) {
        out.integer(stops.size());
        for (Stop stop : stops) {
            out.text(stop.place).text(stop.awaited).text(stop.turn).text(stop.collective);
        }
        out.texts(hints);
    }

    public static WaitReport readFrom(FieldReader in) {
        List<Stop> stops = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) {
            stops.add(new Stop(in.text(), in.text(), in.text(), in.text()));
        }
        return new WaitReport(stops, in.texts());
    }
}
