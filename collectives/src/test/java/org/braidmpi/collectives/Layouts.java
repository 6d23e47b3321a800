package org.braidmpi.collectives;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmSettings;
import org.braidmpi.collectives.algorithm.Family;

/** Ways to put ranks on hosts. */
final class Layouts {
    private Layouts() {}

    static int[] blocks(int ranks, int perHost) {
        return IntStream.range(0, ranks).map(rank -> rank / perHost).toArray();
    }

    static int[] roundRobin(int ranks, int hosts) {
        return IntStream.range(0, ranks).map(rank -> rank % hosts).toArray();
    }

    static int[] random(int ranks, Random random) {
        return switch (random.nextInt(3)) {
            case 0 -> blocks(ranks, 2 + random.nextInt(3));
            case 1 -> roundRobin(ranks, 2 + random.nextInt(2));
            default -> random.ints(ranks, 0, 4).toArray();
        };
    }

    static Settings forcing(Settings settings, Algorithm algorithm) {
        return algorithm.family() == Family.NEIGHBOR
                ? settings
                : settings.with(AlgorithmSettings.forcingName(algorithm.family()), algorithm.label());
    }

    static List<CollectiveKind> kindsOf(Family family) {
        return Stream.of(CollectiveKind.values())
                .filter(kind -> Family.of(kind) == family)
                .toList();
    }
}
