package org.braidmpi.runtime.survival;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Ranks whose messages, and whose news of deaths, arrive in an order that a seed picks. A rank can be made to die
 * before or after any one of its sends. Some of what a dead rank had sent may be lost.
 */
final class SimulatedRanks {
    final int size;
    final BitSet dead = new BitSet();

    /** For each rank, the deaths that it has heard of. */
    final BitSet[] known;

    private final Random random;
    private final List<ArrayDeque<Runnable>> channels = new ArrayList<>();
    private final List<Runnable> loose = new ArrayList<>();

    /** For each rank: it dies when this reaches 0, and it counts down before and after each send. */
    private final int[] lives;

    private Listener listener;

    interface Listener {
        void onDeath(int rank, int ofRank);
    }

    /** Unwinds a rank that has died. */
    private static final class Died extends RuntimeException {
        private static final long serialVersionUID = 1;

        Died() {
            super(null, null, false, false);
        }
    }

    SimulatedRanks(int size, Random random) {
        this.size = size;
        this.random = random;
        known = new BitSet[size];
        Arrays.setAll(known, rank -> new BitSet());
        lives = new int[size];
        Arrays.fill(lives, Integer.MAX_VALUE);
        for (int i = 0; i < size * size; i++) {
            channels.add(new ArrayDeque<>());
        }
    }

    /** Point 1 is before the rank's first send, 2 after it, 3 before its second, and so on. */
    void killAt(int rank, int point) {
        lives[rank] = point;
    }

    void send(int from, int to, Runnable delivery) {
        age(from);
        channels.get(from * size + to).add(delivery);
        age(from);
    }

    private void age(int rank) {
        if (--lives[rank] == 0) {
            dead.set(rank);
            for (int other = 0; other < size; other++) {
                int hearer = other;
                later(hearer, () -> {
                    known[hearer].set(rank);
                    channels.get(rank * size + hearer).clear();
                    listener.onDeath(hearer, rank);
                });
            }
            throw new Died();
        }
    }

    /** The rank does this at some time, if it is alive then. */
    void later(int rank, Runnable step) {
        loose.add(() -> act(rank, step));
    }

    private void act(int rank, Runnable step) {
        try {
            if (!dead.get(rank)) {
                step.run();
            }
        } catch (Died e) {
            // It has been noted.
        }
    }

    /** Until nothing is left to happen. */
    void run(Listener ofDeaths) {
        listener = ofDeaths;
        while (true) {
            int[] busy = IntStream.range(0, channels.size())
                    .filter(i -> !channels.get(i).isEmpty())
                    .toArray();
            if (busy.length + loose.size() == 0) {
                return;
            }
            int choice = random.nextInt(busy.length + loose.size());
            if (choice < busy.length) {
                act(busy[choice] % size, channels.get(busy[choice]).remove());
            } else {
                loose.remove(choice - busy.length).run();
            }
        }
    }

    /** Calls the run for no victim, and for every one and every two, each at every point up to the last. */
    static void forEveryKilling(int size, int lastPoint, Consumer<Consumer<SimulatedRanks>> run) {
        run.accept(ranks -> {});
        for (int first = 0; first < size * lastPoint; first++) {
            int one = first;
            run.accept(ranks -> ranks.killAt(one / lastPoint, one % lastPoint + 1));
            for (int second = (first / lastPoint + 1) * lastPoint; second < size * lastPoint; second++) {
                int other = second;
                run.accept(ranks -> {
                    ranks.killAt(one / lastPoint, one % lastPoint + 1);
                    ranks.killAt(other / lastPoint, other % lastPoint + 1);
                });
            }
        }
    }
}
