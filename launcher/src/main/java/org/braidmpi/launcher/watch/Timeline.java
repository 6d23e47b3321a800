package org.braidmpi.launcher.watch;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.runtime.recording.Event;
import org.braidmpi.runtime.recording.EventCodec;

/**
 * Turns the ranks' events into those of the Chrome trace format, each after a comma and on a line of its own. A rank is
 * a process, a call is a slice, and a message is a flow, which is written only once both of its ends are known.
 */
final class Timeline {
    private final List<String> hostOfRank;
    private final long[] dropped;
    /** For each rank, the viewer's id of each lane. Ids start at 1, as Perfetto takes 0 for the idle task. */
    private final List<List<Integer>> threads = new ArrayList<>();

    private final Map<Integer, List<Unfinished>> unfinished = new TreeMap<>();
    private final Map<Message, End> halves = new HashMap<>();
    private final StringBuilder json = new StringBuilder();
    private int threadCount;
    private long events;
    private long arrows;
    private long backwards;
    private long latest;

    private record Message(int sender, int receiver, long number) {}

    private record End(int rank, int lane, long time, int tag, boolean sends) {}

    private record Unfinished(int lane, String call, long start) {}

    Timeline(List<String> hostOfRank) {
        this.hostOfRank = hostOfRank;
        dropped = new long[hostOfRank.size()];
        threadCount = hostOfRank.size();
        hostOfRank.forEach(host -> threads.add(new ArrayList<>()));
    }

    void add(int rank, EventCodec.Batch batch) {
        dropped[rank] = batch.dropped();
        name(rank, batch.lanes());
        List<Unfinished> open = new ArrayList<>();
        batch.forEach(event -> {
            switch (event.kind) {
                case Event.CALL -> addCall(rank, event);
                case Event.UNFINISHED -> open.add(new Unfinished(event.lane, event.call, event.time));
                default -> addEnd(rank, event);
            }
        });
        unfinished.put(rank, open);
    }

    /** Draws the calls that never returned, up to the end of the trace and {@code quietNanos} more. */
    void close(long quietNanos) {
        unfinished.values().forEach(calls -> calls.forEach(call -> latest = Math.max(latest, call.start)));
        unfinished.forEach((rank, calls) -> calls.forEach(call -> {
            begin("X", call.call, rank, call.lane, call.start).append(",\"dur\":");
            micros(latest + quietNanos - call.start).append(",\"args\":{\"unfinished\":true}}");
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

    private void name(int rank, List<String> lanes) {
        List<Integer> ids = threads.get(rank);
        for (int lane = ids.size(); lane < lanes.size(); lane++) {
            // A viewer takes the thread with its process's id for the main one.
            ids.add(lane == 0 ? rank + 1 : ++threadCount);
            if (lane == 0) {
                label("process_name", rank, lane, "rank " + rank + " on " + hostOfRank.get(rank));
                begin("M", "process_sort_index", rank, lane, 0).append(",\"args\":{\"sort_index\":" + rank + "}}");
            }
            label("thread_name", rank, lane, lanes.get(lane));
        }
    }

    private void label(String kind, int rank, int lane, String text) {
        begin("M", kind, rank, lane, 0).append(",\"args\":{\"name\":\"");
        for (int i = 0; i < text.length(); i++) {
            char letter = text.charAt(i);
            boolean plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
            json.append(plain ? String.valueOf(letter) : "\\u%04x".formatted((int) letter));
        }
        json.append("\"}}");
    }

    private void addCall(int rank, Event call) {
        events++;
        latest = Math.max(latest, call.time + call.extent);
        begin("X", call.call, rank, call.lane, call.time).append(",\"dur\":");
        micros(call.extent);
        if (call.peer >= 0) {
            json.append(",\"args\":{\"bytes\":")
                    .append(call.bytes)
                    .append(",\"peer\":")
                    .append(call.peer);
            json.append(",\"tag\":").append(call.tag).append('}');
        } else if (call.bytes > 0) {
            json.append(",\"args\":{\"bytes\":").append(call.bytes).append('}');
        }
        json.append('}');
    }

    private void addEnd(int rank, Event event) {
        events++;
        End end = new End(rank, event.lane, event.time, event.tag, event.kind == Event.SEND);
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
        begin("s", "message", from.rank, from.lane, from.time).append(",\"cat\":\"mpi\",\"id\":");
        json.append(arrows).append('}');
        begin("f", "message", to.rank, to.lane, to.time).append(",\"cat\":\"mpi\",\"bp\":\"e\",\"id\":");
        json.append(arrows).append('}');
    }

    private StringBuilder begin(String phase, String name, int rank, int lane, long time) {
        json.append(",\n{\"ph\":\"").append(phase).append("\",\"name\":\"").append(name);
        json.append("\",\"pid\":").append(rank + 1).append(",\"tid\":");
        json.append((int) threads.get(rank).get(lane)).append(",\"ts\":");
        return micros(time);
    }

    private StringBuilder micros(long nanos) {
        long whole = Math.max(0, nanos);
        long rest = whole % 1000;
        return json.append(whole / 1000)
                .append(rest < 10 ? ".00" : rest < 100 ? ".0" : ".")
                .append(rest);
    }
}
