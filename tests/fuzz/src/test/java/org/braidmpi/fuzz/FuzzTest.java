package org.braidmpi.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FuzzTest {
    private static final int MUTATIONS = 200;

    @ParameterizedTest
    @EnumSource
    void whatWasFoundStaysFixed(Target target) throws Exception {
        Fuzzer fuzzer = target.fuzzer.get();
        for (java.io.File finding :
                Objects.requireNonNullElse(target.findings().toFile().listFiles(), new java.io.File[0])) {
            byte[] input = Files.readAllBytes(finding.toPath());
            org.junit.jupiter.api.Assertions.assertDoesNotThrow(() -> fuzzer.feed(input), finding.toString());
        }
    }

    @ParameterizedTest
    @EnumSource
    void samplesAndDamagedCopiesAreTakenOrRefused(Target target) {
        Fuzzer fuzzer = target.fuzzer.get();
        List<byte[]> samples = fuzzer.samples();
        Random random = Seed.random();
        for (int i = 0; i < MUTATIONS; i++) {
            byte[] input = samples.get(i % samples.size()).clone();
            for (int damage = i / samples.size() % 4; damage > 0; damage--) {
                input[random.nextInt(input.length)] = (byte) random.nextInt();
            }
            org.junit.jupiter.api.Assertions.assertDoesNotThrow(
                    () -> fuzzer.feed(input), () -> java.util.HexFormat.of().formatHex(input));
        }
    }

    /** Keeps the command working; a search worth the name takes minutes. */
    @Test
    @Tag(Lab.SLOW)
    void jazzerRuns() throws Exception {
        assertTrue(Fuzz.run(Target.DATATYPES, 3));
    }
}
