package org.braidmpi.rte.bootstrap;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A 256-bit key that signs short messages. A signature is two SipHash-2-4 values, one under each half of the key.
 * SipHash is written out here because loading the JDK's cryptography takes longer than the rest of a rank's start.
 */
public final class Secret {
    public static final int KEY_BYTES = 32;
    public static final int SIGNATURE_BYTES = 16;

    private final byte[] key = new byte[KEY_BYTES];
    private final AtomicLong drawn = new AtomicLong();

    /** Longer material is folded into the key. */
    public Secret(byte[] material) {
        for (int i = 0; i < material.length; i++) {
            key[i % KEY_BYTES] ^= material[i];
        }
    }

    public byte[] bytes() {
        return key.clone();
    }

    /** The purpose keeps a signature that was made for one use from serving another. */
    public byte[] sign(char purpose, byte[] message) {
        byte[] signed = Arrays.copyOf(message, message.length + 1);
        signed[message.length] = (byte) purpose;
        return ByteBuffer.allocate(SIGNATURE_BYTES)
                .putLong(sipHash(word(key, 0, 8), word(key, 8, 8), signed))
                .putLong(sipHash(word(key, 16, 8), word(key, 24, 8), signed))
                .array();
    }

    /** Takes the same time wherever the signature is wrong. */
    public boolean verifies(char purpose, byte[] message, byte[] signature) {
        return MessageDigest.isEqual(sign(purpose, message), signature);
    }

    /** Another key, from which this one cannot be found. */
    public Secret derive(byte[] label) {
        return new Secret(ByteBuffer.allocate(KEY_BYTES)
                .put(sign('0', label))
                .put(sign('1', label))
                .array());
    }

    /** Bytes that do not repeat, and that nobody without the key can foresee. Holders of one key differ in rank. */
    public byte[] nonce(int rank) {
        ByteBuffer unique = ByteBuffer.allocate(28).putInt(rank).putLong(drawn.incrementAndGet());
        unique.putLong(System.nanoTime()).putLong(System.currentTimeMillis());
        return sign('N', unique.array());
    }

    static long sipHash(long k0, long k1, byte[] message) {
        long[] v = {
            k0 ^ 0x736f6d6570736575L, k1 ^ 0x646f72616e646f6dL, k0 ^ 0x6c7967656e657261L, k1 ^ 0x7465646279746573L
        };
        int whole = message.length & ~7;
        for (int at = 0; at < whole; at += 8) {
            absorb(v, word(message, at, 8));
        }
        absorb(v, word(message, whole, message.length - whole) | (long) message.length << 56);
        v[2] ^= 0xff;
        mix(v, 4);
        return v[0] ^ v[1] ^ v[2] ^ v[3];
    }

    private static void absorb(long[] v, long word) {
        v[3] ^= word;
        mix(v, 2);
        v[0] ^= word;
    }

    private static void mix(long[] v, int rounds) {
        for (int round = 0; round < rounds; round++) {
            v[0] += v[1];
            v[2] += v[3];
            v[1] = Long.rotateLeft(v[1], 13) ^ v[0];
            v[3] = Long.rotateLeft(v[3], 16) ^ v[2];
            v[0] = Long.rotateLeft(v[0], 32) + v[3];
            v[2] += v[1];
            v[1] = Long.rotateLeft(v[1], 17) ^ v[2];
            v[3] = Long.rotateLeft(v[3], 21) ^ v[0];
            v[2] = Long.rotateLeft(v[2], 32);
        }
    }

    private static long word(byte[] bytes, int at, int length) {
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (bytes[at + i] & 0xffL) << (8 * i);
        }
        return word;
    }
}
