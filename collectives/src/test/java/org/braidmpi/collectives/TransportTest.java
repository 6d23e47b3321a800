package org.braidmpi.collectives;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmSettings;
import org.braidmpi.collectives.algorithm.Family;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.pml.PmlSettings;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The collectives against the plain reference over real transports, in every form and sort of buffer. */
class TransportTest {
    private static final CallForm[] FORMS = CallForm.values();

    /** Each job forces one algorithm of every family; four jobs cover them all. */
    @ParameterizedTest
    @CsvSource({"sm, true", "tcp, true", "sm, false", "tcp, false"})
    void eachAlgorithmForced(String btl, boolean eager) {
        Random random = Seed.random(btl.length() + (eager ? 10 : 0));
        for (int choice = 0; choice < 4; choice++) {
            forced(btl, eager, choice, 1 + random.nextInt(9), random.nextLong());
        }
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void eachAlgorithmForcedAtOneToNineRanks(String btl) {
        Random random = Seed.random(btl.length());
        for (int size = 1; size <= 9; size++) {
            for (int choice = 0; choice < 4; choice++) {
                forced(btl, random.nextBoolean(), choice, size, random.nextLong());
            }
        }
    }

    private static void forced(String btl, boolean eager, int choice, int size, long seed) {
        Random random = new Random(seed);
        Settings settings = AlgorithmTest.smallThresholds(random).with(AlgorithmSettings.SEGMENT.name(), 1000);
        boolean levels = false;
        for (Family family : Family.values()) {
            List<Algorithm> all = Stream.of(Algorithm.values())
                    .filter(each -> each.family() == family)
                    .toList();
            Algorithm algorithm = all.get(choice % all.size());
            settings = Layouts.forcing(settings, algorithm);
            levels |= algorithm.label().equals("two_level");
        }
        settings = settings.with("btl", btl.equals("sm") ? "sm,tcp" : btl);
        settings = eager ? settings : settings.with(PmlSettings.EAGER_LIMIT.name(), 0);
        Job.run(size, levels ? Layouts.random(size, random) : new int[size], settings, member -> {
            Random same = new Random(seed);
            for (CollectiveKind kind : CollectiveKind.values()) {
                for (CallForm form : FORMS) {
                    Scenario scenario = Scenario.random(kind, size, 0, same.nextInt(1 << same.nextInt(11)), same);
                    scenario.sort = null;
                    member.check(scenario, form);
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 3", "4, 1"})
    void betweenTwoGroups(int size, int remote) {
        Job.run(size, Layouts.roundRobin(size + remote, 2), Settings.DEFAULTS, member -> {
            Random same = Seed.random();
            for (CollectiveKind kind : CollectiveKind.values()) {
                for (int i = 0; Scenario.worksBetweenGroups(kind) && i < FORMS.length; i++) {
                    member.check(
                            Scenario.random(kind, size, remote, same.nextInt(1 << same.nextInt(14)), same), FORMS[i]);
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void longDataWithTheDefaultThresholds(String btl) {
        Job.run(3, Settings.DEFAULTS.with("btl", btl), member -> {
            Random same = Seed.random();
            for (CollectiveKind kind : CollectiveKind.values()) {
                member.check(Scenario.random(kind, 3, 0, 70_000 + same.nextInt(1000), same), FORMS[same.nextInt(2)]);
            }
        });
    }

    @Test
    void manyInFlightOnManyCommunicatorsAreAwaitedInAnyOrder() {
        int size = 5;
        Job.run(size, Settings.DEFAULTS.with(PmlSettings.EAGER_LIMIT.name(), 64), member -> {
            Random same = Seed.random();
            CollectiveState[] scopes =
                    IntStream.range(0, 7).mapToObj(i -> member.open(5 + 4L * i)).toArray(CollectiveState[]::new);
            List<Runnable> ends = new ArrayList<>();
            for (int i = 0; i < 600; i++) {
                CollectiveKind kind = CollectiveKind.values()[same.nextInt(CollectiveKind.values().length)];
                Scenario scenario = Scenario.random(kind, size, 0, same.nextInt(40), same);
                CollectiveState scope = scopes[same.nextInt(scopes.length)];
                if (i % 50 == 49) {
                    member.check(scope, scenario, CallForm.BLOCKING);
                    continue;
                }
                Collective collective = member.collectives.prepare(scope, kind);
                Scenario.Part part = scenario.part(member.rank, collective.call());
                member.collectives.run(collective, CallForm.NONBLOCKING);
                ends.add(() -> {
                    member.await(collective);
                    part.verify();
                });
            }
            Collections.shuffle(ends, Seed.random(member.rank));
            ends.forEach(Runnable::run);
        });
    }
}
