package org.braidmpi.launcher.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;
import org.braidmpi.rte.bootstrap.JobLayout;

/** Gives each rank a host. The ranks of the programs follow each other in the order of the command line. */
public final class Placement {
    private static final int MOST_RANKS = JobLayout.MOST_RANKS;

    private final MapPolicy policy;
    private final Map<String, HostFacts> surveys;
    private final Map<String, Integer> used = new HashMap<>();
    private final List<Seat> seats = new ArrayList<>();
    private final int totalSlots;

    /** Where one rank runs, and which program. */
    public record Seat(String host, int program) {}

    /** {@code surveys} needs an entry only for the hosts that {@link HostList#needsSurvey} names. */
    public Placement(CommandLine line, HostList hosts, MapPolicy policy, Map<String, HostFacts> surveys) {
        this.policy = policy;
        this.surveys = surveys;
        for (int program = 0; program < line.segments().size(); program++) {
            Options own = line.segments().get(program).options();
            int wanted = own.positive(Option.RANKS);
            int perHost = own.positive(Option.PER_HOST);
            List<Host> lines = hosts.linesOf(program);
            if (wanted == 0 && perHost == 0 && line.segments().size() > 1) {
                throw new LaunchError("each of several programs needs its own -n");
            }
            requireSize(wanted);
            if (policy.order() == MapPolicy.Order.SEQUENCE) {
                placeInSequence(program, lines, wanted);
            } else {
                List<Host> merged = List.copyOf(HostList.merge(lines).values());
                boolean hydra = line.options().hydraStyle() && policy.order() == MapPolicy.Order.FILL;
                if (hydra && perHost == 0) {
                    placeAsHydra(program, lines, wanted);
                } else {
                    number(program, merged, countsFor(merged, wanted, perHost));
                }
            }
        }
        long slots = 0;
        for (Host host : hosts.hosts()) {
            slots += slotsOf(host);
        }
        totalSlots = (int) Math.min(Integer.MAX_VALUE, Math.max(slots, seats.size()));
    }

    /** In the order of the ranks. */
    public List<Seat> seats() {
        return seats;
    }

    public int totalSlots() {
        return totalSlots;
    }

    public int slotsOf(Host host) {
        return host.slots() == Host.CORES ? Math.max(1, survey(host).processors() / policy.width()) : host.slots();
    }

    private HostFacts survey(Host host) {
        return Objects.requireNonNull(surveys.get(host.name()));
    }

    private int usedOn(Host host) {
        return used.getOrDefault(host.name(), 0);
    }

    private void seat(int program, Host host) {
        requireSize(1);
        used.put(host.name(), usedOn(host) + 1);
        seats.add(new Seat(host.name(), program));
    }

    private void requireSize(long more) {
        if (seats.size() + more > MOST_RANKS) {
            throw new LaunchError("a job has at most " + MOST_RANKS + " ranks, not " + (seats.size() + more));
        }
    }

    private void placeInSequence(int program, List<Host> lines, int wanted) {
        int first = seats.size();
        if (first + wanted > lines.size()) {
            throw new LaunchError(
                    policy.rankFile().isEmpty()
                            ? "--map-by seq needs a line for each of " + (first + wanted)
                                    + " ranks, but the hosts fill " + lines.size()
                            : "the rank file " + policy.rankFile() + " has no line for rank " + lines.size());
        }
        for (Host host : lines.subList(first, wanted == 0 ? lines.size() : first + wanted)) {
            seat(program, host);
        }
    }

    /** Hydra goes round the list as often as it takes. */
    private void placeAsHydra(int program, List<Host> lines, int wanted) {
        List<Host> round = new ArrayList<>();
        for (Host host : lines) {
            round.addAll(Collections.nCopies(Math.min(slotsOf(host), MOST_RANKS - round.size()), host));
        }
        int count = wanted == 0 ? round.size() : wanted;
        if (!policy.oversubscribe() && seats.size() + count > round.size()) {
            throw tooMany(count, round.size() - seats.size(), "--nooversubscribe");
        }
        for (int i = 0; i < count; i++) {
            Host host = round.get(seats.size() % round.size());
            if (usedOn(host) >= host.maxSlots()) {
                throw tooMany(count, i, "max_slots");
            }
            seat(program, host);
        }
    }

    /** {@code perHost} is the program's own -N, or 0. Each program counts its ranks for a host or a part afresh. */
    private int[] countsFor(List<Host> hosts, int wanted, int perHost) {
        int[] room = new int[hosts.size()];
        int[] limit = new int[hosts.size()];
        long free = 0;
        boolean perPart = perHost > 0 || policy.order() == MapPolicy.Order.PER_PART;
        for (int i = 0; i < room.length; i++) {
            Host host = hosts.get(i);
            int parts = policy.countedPart() == Level.NODE ? 1 : survey(host).parts();
            long share =
                    perHost > 0 ? perHost : perPart ? (long) policy.perPart() * parts : slotsOf(host) - usedOn(host);
            limit[i] = Math.max(0, (policy.oversubscribe() ? host.maxSlots() : slotsOf(host)) - usedOn(host));
            room[i] = (int) Math.max(0, Math.min(share, limit[i]));
            if (perPart && wanted == 0 && room[i] < share) {
                throw new LaunchError(share + " ranks do not fit on " + host.name() + ", which takes " + limit[i]);
            }
            free += room[i];
        }
        requireSize(wanted == 0 ? free : 0);
        int count = wanted == 0 ? (int) free : wanted;
        int[] counts = new int[room.length];
        int left = count;
        if (policy.order() == MapPolicy.Order.ROUND_ROBIN) {
            left = deal(left, counts, room);
        } else {
            for (int i = 0; i < room.length; i++) {
                counts[i] = Math.min(left, room[i]);
                left -= counts[i];
            }
        }
        left = perPart ? left : deal(left, counts, limit);
        if (left > 0) {
            String rule = policy.oversubscribe() ? "max_slots" : "--nooversubscribe";
            throw tooMany(count, count - left, perPart ? "the number of ranks for each host" : rule);
        }
        return counts;
    }

    /** Gives one to each host in turn while it is under its limit, and returns how many are left. */
    private static int deal(int ranks, int[] counts, int[] limits) {
        int left = ranks;
        for (int before = -1; left > 0 && left != before; ) {
            before = left;
            for (int i = 0; i < counts.length && left > 0; i++) {
                if (counts[i] < limits[i]) {
                    counts[i]++;
                    left--;
                }
            }
        }
        return left;
    }

    private void number(int program, List<Host> hosts, int[] counts) {
        for (boolean more = true; more; ) {
            more = false;
            for (int i = 0; i < counts.length; i++) {
                for (int now = policy.numberByHost() ? Math.min(1, counts[i]) : counts[i]; now > 0; now--) {
                    seat(program, hosts.get(i));
                    counts[i]--;
                }
                more |= counts[i] > 0;
            }
        }
    }

    private static LaunchError tooMany(int wanted, int room, String rule) {
        return new LaunchError(wanted + " ranks were asked for, but " + rule + " leaves room for " + room);
    }
}
