package org.braidmpi.launcher.watch;

import com.google.gson.Gson;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.rte.report.TraceEvent;
import org.braidmpi.rte.report.TraceEventCodec;

/**
 * Turns the ranks' events into those of the Chrome trace format, each after a comma and on a line of its own. A rank is
 * a process, a call is a slice, and a message is a flow, which is written only once both of its ends are known.
 */
final class Timeline {
    private final List<String> hostOfRank;
    private final long[] dropped;
    /** For each rank, the viewer's id of each track. Ids start at 1, as Perfetto takes 0 for the idle task. */
    private final List<List<Integer>> threads = new ArrayList<>();

    private final Map<Integer, List<Unfinished>> unfinished = new TreeMap<>();
    private final Map<Message, End> halves = new HashMap<>();
    private final StringBuilder json = new StringBuilder();
    private final Gson gson = new Gson();
    private int threadCount;
    private long events;
    private long arrows;
    private long backwards;
    private long latest;

    private record Message(int sender, int receiver, long number) {}

    private record End(int rank, int track, long time, int tag, boolean sends) {}

    private record Unfinished(int track, String call, long start) {}

    Timeline(List<String> hostOfRank) {
        this.hostOfRank = hostOfRank;
        dropped = new long[hostOfRank.size()];
        threadCount = hostOfRank.size();
        hostOfRank.forEach(host -> threads.add(new ArrayList<>()));
    }

    void add(int rank, TraceEventCodec.Batch batch) {
        dropped[rank] = batch.dropped();
        name(rank, batch.tracks());
        List<Unfinished> open = new ArrayList<>();
        batch.forEach(event -> {
            switch (event.kind) {
                case TraceEvent.CALL -> addCall(rank, event);
                case TraceEvent.UNFINISHED -> open.add(new Unfinished(event.track, event.call, event.time));
                default -> addEnd(rank, event);
            }
        });
        unfinished.put(rank, open);
    }

    /** Draws the calls that never returned, up to the end of the trace and {@code quietNanos} more. */
    void close(long quietNanos) {
        unfinished.values().forEach(calls -> calls.forEach(call -> latest = Math.max(latest, call.start)));
        unfinished.forEach((rank, calls) -> calls.forEach(call -> {
            write(
                    "X",
                    call.call,
                    rank,
                    call.track,
                    call.start,
                    Map.of("dur", micros(latest + quietNanos - call.start), "args", Map.of("unfinished", true)));
            events++;
        }));
    }

    /** The text since the last call. */
    byte[] take() {
        byte[] text = json.toString().getBytes(StandardCharsets.UTF_8);
        json.setLength(0);
        return text;
    }

    long events() {
        return events;
    }

    long arrows() {
        return arrows;
    }

    /** The arrows that end before they start, by which the clocks are known to have drifted. */
    long backwards() {
        return backwards;
    }

    long dropped() {
        return Arrays.stream(dropped).sum();
    }

    private void name(int rank, List<String> tracks) {
        List<Integer> ids = threads.get(rank);
        for (int track = ids.size(); track < tracks.size(); track++) {
            // A viewer takes the thread with its process's id for the main one.
            ids.add(track == 0 ? rank + 1 : ++threadCount);
            if (track == 0) {
                label("process_name", rank, track, "rank " + rank + " on " + hostOfRank.get(rank));
                write("M", "process_sort_index", rank, track, 0, Map.of("args", Map.of("sort_index", rank)));
            }
            label("thread_name", rank, track, tracks.get(track));
        }
    }

    private void label(String kind, int rank, int track, String text) {
        write("M", kind, rank, track, 0, Map.of("args", Map.of("name", text)));
    }

    private void addCall(int rank, TraceEvent call) {
        events++;
        latest = Math.max(latest, call.time + call.extent);
        Map<String, Object> args = call.peer >= 0
                ? Map.of("bytes", call.bytes, "peer", call.peer, "tag", call.tag)
                : Map.of("bytes", call.bytes);
        BigDecimal duration = micros(call.extent);
        write(
                "X",
                call.call,
                rank,
                call.track,
                call.time,
                call.peer >= 0 || call.bytes > 0 ? Map.of("dur", duration, "args", args) : Map.of("dur", duration));
    }

    private void addEnd(int rank, TraceEvent event) {
        events++;
        End end = new End(rank, event.track, event.time, event.tag, event.kind == TraceEvent.SEND);
        Message message =
                end.sends ? new Message(rank, event.peer, event.extent) : new Message(event.peer, rank, event.extent);
        End other = halves.remove(message);
        if (other == null || other.sends == end.sends || other.tag != end.tag) {
            halves.put(message, end);
            return;
        }
        End from = end.sends ? end : other;
        End to = end.sends ? other : end;
        arrows++;
        backwards += to.time < from.time ? 1 : 0;
        write("s", "message", from.rank, from.track, from.time, Map.of("cat", "mpi", "id", arrows));
        write("f", "message", to.rank, to.track, to.time, Map.of("cat", "mpi", "bp", "e", "id", arrows));
    }

    private void write(String phase, String name, int rank, int track, long time, Map<String, Object> more) {
        Map<String, Object> event = new LinkedHashMap<>();
        event.put("ph", phase);
        event.put("name", name);
        event.put("pid", rank + 1);
        event.put("tid", threads.get(rank).get(track));
        event.put("ts", micros(time));
        event.putAll(more);
        gson.toJson(event, json.append(",\n"));
    }

    private static BigDecimal micros(long nanos) {
        return BigDecimal.valueOf(Math.max(0, nanos), 3);
    }
}
