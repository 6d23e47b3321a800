package org.braidmpi.system.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A trace file, read by a strict parser of JSON. */
record Trace(List<Entry> traceEvents, JsonObject otherData) {
    private static final Gson STRICT =
            new GsonBuilder().setStrictness(Strictness.STRICT).create();

    record Entry(String ph, String name, int pid, int tid, double ts, double dur, long id, JsonObject args) {
        int rank() {
            return pid - 1;
        }

        long nanos() {
            return Math.round(ts * 1000);
        }

        long endNanos() {
            return nanos() + Math.round(dur * 1000);
        }

        long arg(String key) {
            return args.get(key).getAsLong();
        }
    }

    /** The two ends of a message, and the calls around them. */
    record Arrow(Entry start, Entry sendCall, Entry finish, Entry receiveCall) {}

    static Trace read(Path file) throws IOException {
        return STRICT.fromJson(Files.readString(file), Trace.class);
    }

    long dropped() {
        return otherData.get("dropped").getAsLong();
    }

    List<Entry> phase(String phase) {
        return traceEvents.stream().filter(entry -> entry.ph.equals(phase)).toList();
    }

    /** Checks that each thread's calls follow one another, and that each flow has one start and one finish. */
    List<Arrow> arrows() {
        Map<Integer, TreeMap<Long, Entry>> threads = new HashMap<>();
        for (Entry call : phase("X")) {
            TreeMap<Long, Entry> calls = threads.computeIfAbsent(call.tid, tid -> new TreeMap<>());
            assertTrue(calls.isEmpty() || calls.lastEntry().getValue().endNanos() <= call.nanos(), call::toString);
            calls.put(call.nanos(), call);
        }
        Map<Long, Entry> finishes = phase("f").stream().collect(Collectors.toMap(Entry::id, entry -> entry));
        List<Arrow> arrows = new ArrayList<>();
        for (Entry start : phase("s")) {
            Entry finish = finishes.remove(start.id);
            assertNotNull(finish, start::toString);
            arrows.add(new Arrow(start, around(start, threads), finish, around(finish, threads)));
        }
        assertEquals(Map.of(), finishes);
        return arrows;
    }

    /** Null if that call was dropped. */
    private static Entry around(Entry end, Map<Integer, TreeMap<Long, Entry>> threads) {
        Map.Entry<Long, Entry> call =
                threads.getOrDefault(end.tid, new TreeMap<>()).floorEntry(end.nanos());
        return call != null && call.getValue().endNanos() >= end.nanos() ? call.getValue() : null;
    }
}
