package org.braidmpi.system.soak;

import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** Keeps the collector busy, so that arrays move and unreachable buffers are freed in the middle of transfers. */
final class Garbage {
    private Garbage() {}

    static void start(long seed) {
        Thread thread = new Thread(() -> litter(new SplittableRandom(seed)), "soak garbage");
        thread.setDaemon(true);
        thread.start();
    }

    private static void litter(SplittableRandom random) {
        byte[][] held = new byte[16][];
        while (true) {
            held[random.nextInt(held.length)] = new byte[random.nextInt(256 << 10)];
            if (random.nextInt(300) == 0) {
                System.gc();
            }
            LockSupport.parkNanos(1_000_000);
        }
    }
}
