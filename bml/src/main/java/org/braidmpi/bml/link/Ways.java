package org.braidmpi.bml.link;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.bml.link.Stop.Cause;

/**
 * Which transport a pair uses, and which of its rails. Both ends make the same change from the same two {@link Stop}s,
 * so neither has to ask the other.
 */
final class Ways {
    private static final int MOST_REASONS = 4;

    private final List<Transport> transports;
    private final BitSet unusable = new BitSet();

    /** Why each way that is left out was, by its name: the first reasons of either end, and the latest. */
    private final Map<String, List<String>> reasons = new LinkedHashMap<>();

    private int current;

    /** A bit for each rail of the current transport that is left out. */
    private int avoided;

    /** The best come first, in the same order at both ends. */
    Ways(List<Transport> transports) {
        this.transports = transports;
    }

    int count() {
        return transports.size();
    }

    int current() {
        return current;
    }

    Transport transport(int index) {
        return transports.get(index);
    }

    boolean isAvoided(int rail) {
        return (avoided >> rail & 1) != 0;
    }

    /** Whether no transport but the current one can ever reach the peer. */
    boolean isLastHope() {
        return unusable.cardinality() == transports.size() - 1;
    }

    /** Keys of remote memory are good only on the first rail of one transport. */
    boolean isBest() {
        return current == unusable.nextClearBit(0) && !isAvoided(0);
    }

    /** The rails that carry streams before this one. */
    int streamOf(int rail) {
        return rail - Integer.bitCount(avoided & ((1 << rail) - 1));
    }

    void note(Stop stop) {
        List<String> known = new ArrayList<>(reasons.getOrDefault(nameOf(stop), List.of()));
        if (stop.cause().isFailure() && !known.contains(stop.reason())) {
            if (known.size() == MOST_REASONS) {
                known.remove(MOST_REASONS - 1);
            }
            known.add(stop.reason());
            reasons.put(nameOf(stop), known);
        }
    }

    void advance(Stop one, Stop other) {
        if ((one.cause() == Cause.UNUSABLE || other.cause() == Cause.UNUSABLE) && !isLastHope()) {
            unusable.set(current);
            avoided = -1;
        }
        for (Stop stop : List.of(one, other)) {
            if (stop.cause() == Cause.CUT || stop.cause() == Cause.NO_CONNECTION) {
                avoided |= 1 << stop.rail();
            }
        }
        Stop back = one.cause() == Cause.BACK ? one : other;
        if (back.cause() == Cause.BACK
                && !one.cause().isFailure()
                && !other.cause().isFailure()) {
            avoided = (back.transport() == current ? avoided : -1) & ~(1 << back.rail());
            current = back.transport();
        } else if (Integer.numberOfTrailingZeros(~avoided) >= Math.min(one.rails(), other.rails())) {
            // After the last transport comes the first again, since any of them may have recovered.
            int next = unusable.nextClearBit(current + 1);
            current = next < transports.size() ? next : unusable.nextClearBit(0);
            avoided = 0;
        }
    }

    /** The way is in use, so its last failure is no reason any more. */
    void onWorking(int rail) {
        reasons.remove(nameOf(current, rail));
    }

    String nameOf(Stop stop) {
        return nameOf(stop.transport(), stop.rail());
    }

    private String nameOf(int transport, int rail) {
        return transports.get(transport).name() + (rail == 0 ? "" : " on rail " + rail);
    }

    Map<String, String> reasons() {
        Map<String, String> texts = new LinkedHashMap<>();
        for (Map.Entry<String, List<String>> way : reasons.entrySet()) {
            texts.put(way.getKey(), String.join("; then ", way.getValue()));
        }
        return texts;
    }
}
