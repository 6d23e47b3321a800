package org.braidmpi.rte.bootstrap;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.Random;
import java.util.stream.IntStream;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessMappingTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "(vector,(0,1,1)) | 000000",
                "(vector,(0,1,2),(1,1,1)) | 00100",
                "(vector,(0,2,2)) | 0011",
                "(vector,(0,2,1),(0,2,1)) | 0101"
            })
    void theListRepeatsWhileRanksAreLeft(String text, String nodes) {
        assertArrayEquals(
                nodes.chars().map(digit -> digit - '0').toArray(), ProcessMapping.parse(text, nodes.length()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "(vector,())",
                "(vector,(0,0,1))",
                "(vector,(0,1))",
                "(vector,[(0,2,1)]x2)",
                "(vector,(0,1,-1))"
            })
    void anotherFormIsRefused(String text) {
        assertNull(ProcessMapping.parse(text, 4));
    }

    @Test
    void anyLayoutSurvivesAndARegularOneIsShort() {
        Random random = Seed.random();
        for (int round = 0; round < 500; round++) {
            int[] nodes = random.ints(1 + random.nextInt(30), 0, 4).toArray();
            assertArrayEquals(nodes, ProcessMapping.parse(ProcessMapping.format(nodes), nodes.length));
        }
        assertEquals(
                "(vector,(0,625,16))",
                ProcessMapping.format(
                        IntStream.range(0, 10_000).map(rank -> rank / 16).toArray()));
    }
}
