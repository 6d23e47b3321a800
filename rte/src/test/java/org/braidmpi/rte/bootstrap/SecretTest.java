package org.braidmpi.rte.bootstrap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretTest {
    @ParameterizedTest
    @CsvSource({"0,726fdb47dd0e0e31", "1,74f839c593dc67fd", "8,93f5f5799a932462", "15,a129ca6149be45e5"})
    void sipHashGivesThePublishedValues(int length, String expected) {
        byte[] message = new byte[length];
        for (int i = 0; i < length; i++) {
            message[i] = (byte) i;
        }
        assertEquals(expected, Long.toHexString(Secret.sipHash(0x0706050403020100L, 0x0f0e0d0c0b0a0908L, message)));
    }

    @Test
    void aSignatureDependsOnEveryByteOfTheKeyAndOnThePurpose() {
        byte[] key = new byte[Secret.KEY_BYTES];
        Seed.random().nextBytes(key);
        byte[] message = {1, 2, 3};
        byte[] signature = new Secret(key).sign('a', message);
        assertTrue(new Secret(key).verifies('a', message, signature));
        assertFalse(new Secret(key).verifies('b', message, signature));
        assertFalse(new Secret(key).verifies('a', message, new byte[0]));
        for (int i = 0; i < key.length; i++) {
            byte[] other = key.clone();
            other[i] ^= 1;
            assertFalse(new Secret(other).verifies('a', message, signature));
        }
    }
}
