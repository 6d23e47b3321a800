package org.braidmpi.runtime.survival;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in one agreement, which ends alike at every member that lives, whoever dies on the way. It relies
 * on every member hearing of every death in the end, and on nobody being taken for dead who is not.
 *
 * <p>The coordinator is the lowest member not known to be dead. It gathers a report from all, proposes a value, and
 * commits it once all who live hold it. A later coordinator then holds it too, and proposes no other.
 */
final class Agreement {
    /** A member's input. The sets are of members. */
    record Report(int flag, BitSet acknowledged, BitSet dead, long finishedBelow) {}

    /**
     * @param firstFlags with {@code secondFlags}, for each group the AND over its members that are not {@code dead}
     * @param failed whether some living member had not acknowledged all the dead
     * @param context one that no communicator has had
     * @param finishedBelow all who live had finished the agreements below this number
     */
    record Value(BitSet dead, int firstFlags, int secondFlags, boolean failed, long context, long finishedBelow) {}

    /** Messages to one member arrive in order, unless either end dies. */
    interface Outbox {
        void report(int member, Report report);

        void propose(int member, Value value);

        void held(int member);

        void commit(int member, Value value);
    }

    /**
     * @param firstGroup the size of the first group, which is {@code size} unless there are two
     * @param dead those that this member knows to be dead. It grows, and {@link #onDeath} follows each change
     */
    record Members(int size, int firstGroup, int self, BitSet dead) {}

    private final Members members;
    private final BitSet dead;
    private final Outbox out;
    private final Report own;
    private final long freshContext;
    private final Map<Integer, Report> reports = new HashMap<>();
    private final BitSet reported = new BitSet();
    private final BitSet holders = new BitSet();
    private int coordinator = -1;
    private boolean proposed;
    private @Nullable Value held;
    private @Nullable Value decided;

    /** Call {@link #onDeath} to begin. */
    Agreement(Members members, Report own, long freshContext, Outbox out) {
        this.members = members;
        this.own = own;
        this.freshContext = freshContext;
        this.out = out;
        dead = members.dead();
    }

    /** The value, once this member also knows of all the deaths in it. */
    @Nullable
    Value result() {
        Value value = decided;
        return value != null && covers(dead, value.dead()) ? value : null;
    }

    void onDeath() {
        int lowest = dead.nextClearBit(0);
        if (lowest != coordinator) {
            coordinator = lowest;
            if (decided != null) {
                tellCoordinator(decided);
            } else {
                report(new Report(own.flag(), own.acknowledged(), (BitSet) dead.clone(), own.finishedBelow()));
            }
        }
        coordinate();
    }

    private void tellCoordinator(Value value) {
        if (coordinator != members.self()) {
            out.commit(coordinator, value);
        }
    }

    private void report(Report report) {
        if (coordinator == members.self()) {
            onReport(coordinator, report);
        } else {
            out.report(coordinator, report);
        }
    }

    void onReport(int member, Report report) {
        if (decided != null) {
            out.commit(member, decided);
        } else {
            reports.put(member, report);
            reported.set(member);
            coordinate();
        }
    }

    void onProposal(int member, Value value) {
        held = value;
        out.held(member);
    }

    void onHeld(int member) {
        holders.set(member);
        coordinate();
    }

    void onCommit(Value value) {
        if (decided == null) {
            decided = value;
            for (int member : reports.keySet()) {
                if (member != members.self() && !dead.get(member)) {
                    out.commit(member, value);
                }
            }
            reports.clear();
        }
    }

    private void coordinate() {
        if (coordinator != members.self() || decided != null) {
            return;
        }
        if (!proposed && allOrDead(reported)) {
            proposed = true;
            Value value = held != null ? held : combine();
            held = value;
            holders.set(members.self());
            for (int member = dead.nextClearBit(coordinator + 1);
                    member < members.size();
                    member = dead.nextClearBit(member + 1)) {
                out.propose(member, value);
            }
        }
        if (proposed && allOrDead(holders)) {
            onCommit(Objects.requireNonNull(held));
        }
    }

    private boolean allOrDead(BitSet some) {
        BitSet either = (BitSet) some.clone();
        either.or(dead);
        return either.nextClearBit(0) >= members.size();
    }

    private Value combine() {
        BitSet lost = (BitSet) dead.clone();
        reports.values().forEach(report -> lost.or(report.dead()));
        int[] flags = {-1, -1};
        boolean failed = false;
        long finishedBelow = Long.MAX_VALUE;
        for (Map.Entry<Integer, Report> entry : reports.entrySet()) {
            Report report = entry.getValue();
            if (!lost.get(entry.getKey())) {
                flags[entry.getKey() < members.firstGroup() ? 0 : 1] &= report.flag();
                failed |= !covers(report.acknowledged(), lost);
                finishedBelow = Math.min(finishedBelow, report.finishedBelow());
            }
        }
        return new Value(lost, flags[0], flags[1], failed, freshContext, finishedBelow);
    }

    private static boolean covers(BitSet set, BitSet part) {
        BitSet outside = (BitSet) part.clone();
        outside.andNot(set);
        return outside.isEmpty();
    }
}
