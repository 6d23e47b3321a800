package org.braidmpi.doctor;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.bml.Bml;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.instance.RankSlot;

/** The program of {@code braid doctor}. The lowest rank of each host speaks for it. */
public final class Examination {
    private static final int CLOCK_READINGS = 20;

    private final Communicator world;
    private final Bml bml;
    private final List<Integer> speakers = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();

    private Examination(Communicator world, Bml bml) {
        this.world = world;
        this.bml = bml;
        Set<Integer> nodes = new HashSet<>();
        for (int rank = 0; rank < world.size(); rank++) {
            if (nodes.add(bml.peers().node(rank))) {
                speakers.add(rank);
            }
        }
    }

    public static void main(String[] arguments) {
        boolean sound;
        try (Braid job = Braid.start()) {
            sound = new Examination(
                            job.world(),
                            Instance.of(Objects.requireNonNull(
                                            RankSlot.current().rank()))
                                    .transports())
                    .run();
        }
        System.exit(sound ? 0 : 1);
    }

    private boolean run() {
        boolean speaks = speakers.contains(world.rank());
        Checkup[] own = speaks
                ? new Checkup[] {Checkup.ofThisHost(bml.peers().layout().hostName(), bml.settings())}
                : new Checkup[0];
        if (world.rank() == 0) {
            System.out.println("Examining " + speakers.size() + (speakers.size() == 1 ? " host" : " hosts"));
        }
        List<Checkup[]> checkups = world.gather(own, 0);
        for (int speaker : speakers) {
            long offset = clockOffsetMicros(speaker);
            if (world.rank() == 0) {
                report(checkups.get(speaker)[0], checkups.get(0)[0], offset);
            }
        }
        List<List<Measurement>> all = world.gather(measure(), 0);
        if (world.rank() == 0) {
            System.out.printf(Locale.ROOT, "%n%-40s %-10s %12s %14s%n", "Pair", "Transport", "Latency", "Bandwidth");
            all.forEach(some -> some.forEach(pair -> report(pair, checkups)));
            System.out.println(faults.isEmpty() ? "\nThere is nothing to fix." : "\nTo fix:");
            faults.forEach(fault -> System.out.println("  " + fault));
        }
        return faults.isEmpty();
    }

    /** At rank 0, from the reading that took the least time. */
    private long clockOffsetMicros(int speaker) {
        long offset = 0;
        long shortest = Long.MAX_VALUE;
        for (int reading = 0; speaker != 0 && reading < CLOCK_READINGS; reading++) {
            if (world.rank() == speaker) {
                world.receive(Long.class, 0);
                world.send(nowMicros(), 0);
            } else if (world.rank() == 0) {
                long asked = nowMicros();
                long told = world.sendReceive(asked, speaker, speaker);
                long took = nowMicros() - asked;
                offset = took < shortest ? told - asked - took / 2 : offset;
                shortest = Math.min(shortest, took);
            }
        }
        return offset;
    }

    private static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    /** First within each host. Then, as in a tournament, each round pairs every host with another. */
    private List<Measurement> measure() {
        List<Measurement> found = new ArrayList<>();
        int[] local = bml.peers().layout().localRanks();
        if (local.length > 1 && world.rank() <= local[1]) {
            found.add(Measurement.between(
                    world, local[0] + local[1] - world.rank(), bml, Measurement.FIRST_WARM_UP_NANOS));
        }
        int own = speakers.indexOf(world.rank());
        for (int round = 0; round < speakers.size() && speakers.size() > 1; round++) {
            world.barrier();
            int other = Math.floorMod(round - own, speakers.size());
            if (own >= 0 && other != own) {
                found.add(Measurement.between(
                        world, speakers.get(other), bml, round < 2 ? Measurement.FIRST_WARM_UP_NANOS : 0));
            }
        }
        found.removeIf(pair -> pair.from() > pair.to());
        return found;
    }

    private void report(Checkup host, Checkup first, long clockMicros) {
        System.out.println("\n" + host.host());
        host.describe(clockMicros).forEach(line -> System.out.println("  " + line));
        host.faults(first, clockMicros).forEach(fault -> faults.add(host.host() + ": " + fault));
    }

    private void report(Measurement pair, List<Checkup[]> checkups) {
        Checkup from = checkups.get(pair.from())[0];
        Checkup to = speakers.contains(pair.to()) ? checkups.get(pair.to())[0] : null;
        String name = to == null ? "within " + from.host() : from.host() + " and " + to.host();
        System.out.printf(
                Locale.ROOT,
                "%-40s %-10s %9.2f us %9.0f MB/s%n",
                name,
                pair.transport(),
                pair.micros(),
                pair.megabytesASecond());
        String fault = pair.fault(
                to == null
                        ? List.of("sm")
                        : from.cards().stream().filter(to.cards()::contains).toList());
        if (fault != null) {
            faults.add(name + ": " + fault);
        }
    }
}
