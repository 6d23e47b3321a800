package org.braidmpi.btl.testkit;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What goes wrong, written as words with commas between them, such as {@code rank=1,refuse=0.2,short=0.5}.
 *
 * <ul>
 *   <li>{@code btl=NAME}: the transport to wrap, where the wrapper is found on the class path
 *   <li>{@code rank=N}: the only rank with faults; all, if it is absent
 *   <li>{@code open}, {@code reach}, {@code connect}: that step fails
 *   <li>{@code delay=P}, {@code refuse=P}, {@code short=P}: the chance that arrivals are held up for a moment, that a
 *       send is refused, and that a payload is cut short
 *   <li>{@code reset=P}: the chance that a send finds its connection reset
 *   <li>{@code die=N}, {@code halt=N}: after N fragments sent, the transport stops for good, or the process ends as if
 *       killed
 *   <li>{@code oom=N}, {@code overflow=N}: the Nth fragment to arrive meets an OutOfMemoryError, or a
 *       StackOverflowError
 *   <li>{@code seed=N}
 * </ul>
 */
public final class Faults {
    private static final Set<String> WORDS = Set.of(
            "btl",
            "rank",
            "open",
            "reach",
            "connect",
            "delay",
            "refuse",
            "short",
            "reset",
            "die",
            "halt",
            "oom",
            "overflow",
            "seed");

    private final Map<String, String> given = new HashMap<>();

    public Faults(String text) {
        for (String entry : text.split(",", -1)) {
            String[] parts = entry.strip().split("=", 2);
            if (WORDS.contains(parts[0])) {
                given.put(parts[0], parts.length == 2 ? parts[1] : "");
            } else if (!entry.isBlank()) {
                throw new IllegalArgumentException("\"" + entry + "\" is not one of the faults " + WORDS);
            }
        }
    }

    @Nullable
    String btl() {
        return given.get("btl");
    }

    boolean fails(String step, int rank) {
        long only = number("rank", rank);
        return given.containsKey(step) && only == rank;
    }

    double chance(String fault, int rank) {
        return fails(fault, rank) ? Double.parseDouble(given.getOrDefault(fault, "0")) : 0;
    }

    long limit(String fault, int rank) {
        return fails(fault, rank) ? number(fault, 0) : Long.MAX_VALUE;
    }

    long seed() {
        return number("seed", 0);
    }

    private long number(String word, long absent) {
        String text = given.get(word);
        return text == null ? absent : Long.parseLong(text);
    }
}
