package org.braidmpi.btl.openib.fake;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.openib.OpenibProvider;
import org.braidmpi.btl.openib.VerbsProvider;
import org.braidmpi.btl.openib.verbs.Verbs;

/**
 * Pretend hosts joined by a network that enforces what hardware would. Whatever would corrupt memory, crash or hang
 * there is noted as a violation here. This object's monitor guards the state of all hosts.
 */
public final class Fabric {
    /** The pretend addresses of two buffers differ above this bit. */
    public static final int BUFFER_SHIFT = 35;

    final Memory memory = new Memory(this);
    final Map<Integer, FakeQp> queuePairs = new LinkedHashMap<>();

    private final Map<Integer, FakeHost> hosts = new TreeMap<>();
    private final IntFunction<List<Card>> cards;
    private final List<String> violations = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();
    private Random delays;
    private int numbers = 100;
    private int armedQueues;

    public Fabric(Card card) {
        this(rank -> List.of(card));
    }

    public Fabric(IntFunction<List<Card>> cardsOfRank) {
        cards = cardsOfRank;
    }

    /** From now on packets and acknowledgements take their time: they move, at random, as anyone polls. */
    public synchronized Fabric delayed(long seed) {
        delays = new Random(seed);
        return this;
    }

    public synchronized FakeHost host(int rank) {
        return hosts.computeIfAbsent(rank, key -> new FakeHost(this, rank, cards.apply(rank)));
    }

    /** Gives each rank the host of its own number. */
    public BtlProvider provider() {
        return provider(this::host);
    }

    public static BtlProvider provider(IntFunction<Verbs> verbsOfRank) {
        return new BtlProvider() {
            @Override
            public String name() {
                return OpenibProvider.NAME;
            }

            @Override
            public Btl open(BtlContext context) throws Unavailable {
                return new VerbsProvider(verbsOfRank.apply(context.peers().self())).open(context);
            }

            @Override
            public List<String> describe(Settings settings) throws Unavailable {
                return new VerbsProvider(verbsOfRank.apply(0)).describe(settings);
            }
        };
    }

    /** Failed completions, other than flushes, and events that report an error. */
    public synchronized int queuePairCount() {
        return queuePairs.size();
    }

    public synchronized List<String> errors() {
        return List.copyOf(errors);
    }

    /** No rule was broken, and all that was taken has been released. */
    public synchronized void assertReleased() {
        assertEquals(List.of(), violations, "violations");
        hosts.values().forEach(host -> assertEquals(List.of(), host.held(), "left open"));
    }

    /** As {@link #assertReleased}, and nothing failed either. */
    public synchronized void assertClean() {
        assertReleased();
        assertEquals(List.of(), errors, "errors");
    }

    int nextNumber() {
        return ++numbers;
    }

    /** Notes a violation unless the rule holds, and returns whether it does. */
    boolean require(boolean holds, String rule) {
        if (!holds) {
            violations.add(rule);
        }
        return holds;
    }

    void noteError(String error) {
        errors.add(error);
    }

    void countArmed(int change) {
        armedQueues += change;
    }

    /** A rank that sleeps does not poll, so while one may, time passes by itself. */
    void onWork() {
        if (delays == null || armedQueues > 0) {
            for (FakeQp qp : queuePairs.values()) {
                while (qp.transmit() | qp.acknowledge()) {}
            }
        }
    }

    void onPoll() {
        if (delays != null) {
            for (FakeQp qp : queuePairs.values()) {
                int dice = delays.nextInt(8);
                if (dice < 2) {
                    qp.transmit();
                } else if (dice == 2) {
                    qp.acknowledge();
                }
            }
        }
    }
}
