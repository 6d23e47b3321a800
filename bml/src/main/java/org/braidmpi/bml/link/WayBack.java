package org.braidmpi.bml.link;

import java.util.BitSet;

/** Probes the better ways that a pair has lost, ever less often, until one works. Only the pair's leading end does. */
final class WayBack {
    private static final long FIRST_PAUSE_MILLIS = 500;
    private static final long LONGEST_PAUSE_MILLIS = 16_000;

    /** So many good probes in a row, so that a link that comes and goes is left alone. */
    private static final int GOOD_PROBES = 2;

    private final Link link;
    private final LinkHost host;
    private final Ways ways;

    /** The ways that a cut has closed, the best first: the transport times {@link Streams#MOST}, plus the rail. */
    private final BitSet lost = new BitSet();

    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private int candidate;
    private int good;

    /** Tells the probes of the present generation from those that were under way when it began. */
    private int round;

    WayBack(Link link, LinkHost host, Ways ways) {
        this.link = link;
        this.host = host;
        this.ways = ways;
    }

    /** A way that has failed from the start is not worth probes. */
    void onStopped(Stop... stops) {
        for (Stop stop : stops) {
            if (stop.cause() == Stop.Cause.CUT) {
                pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
            }
            if (stop.cause() == Stop.Cause.CUT || (stop.cause() == Stop.Cause.NO_CONNECTION && link.wasConnected())) {
                lost.set(stop.transport() * Streams.MOST + stop.rail());
            }
        }
    }

    void pause() {
        round++;
    }

    /** The pair works again, perhaps by a worse way. */
    void resume() {
        good = 0;
        candidate = nextCandidate(0);
        schedule(pauseMillis);
    }

    private int nextCandidate(int from) {
        for (int way = lost.nextSetBit(from); way >= 0; way = lost.nextSetBit(way + 1)) {
            int transport = way / Streams.MOST;
            if (transport < ways.current() || (transport == ways.current() && ways.isAvoided(way % Streams.MOST))) {
                return way;
            }
        }
        return from == 0 ? -1 : nextCandidate(0);
    }

    private void schedule(long millis) {
        int expected = round;
        if (candidate >= 0) {
            host.later(millis, () -> {
                if (round == expected) {
                    probe();
                }
            });
        }
    }

    private void probe() {
        int expected = round;
        Transport transport = ways.transport(candidate / Streams.MOST);
        transport
                .btl()
                .probe(
                        link.peer(),
                        transport.address(),
                        candidate % Streams.MOST,
                        works -> host.later(0, () -> {
                            if (round == expected) {
                                onProbed(works);
                            }
                        }));
    }

    private void onProbed(boolean works) {
        good = works ? good + 1 : 0;
        if (good == GOOD_PROBES) {
            link.moveBack(candidate / Streams.MOST, candidate % Streams.MOST);
        } else if (works) {
            schedule(FIRST_PAUSE_MILLIS);
        } else {
            pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
            candidate = nextCandidate(candidate + 1);
            schedule(pauseMillis);
        }
    }
}
