package org.braidmpi.rdma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class RegistrationCacheTest {
    private static final int READ = Registrar.REMOTE_READ;
    private static final int WRITE = READ | Registrar.LOCAL_WRITE | Registrar.REMOTE_WRITE;

    private final Pins pins = new Pins();
    private final List<String> warnings = new ArrayList<>();
    private final RegistrationCache cache = new RegistrationCache(pins, 1000, warnings::add);

    /** Every buffer lies at one address, as if each were mapped where the last had been freed. */
    private static final class Pins implements Registrar {
        final Map<Integer, Long> live = new ConcurrentHashMap<>();
        long limit = Long.MAX_VALUE;
        int keys;

        long bytes() {
            return live.values().stream().mapToLong(Long::longValue).sum();
        }

        @Override
        public long addressOf(Buffer buffer) {
            return 4096;
        }

        @Override
        public Keys register(long address, long length, int access) throws NativeFailure {
            if (length > limit - bytes()) {
                throw new NativeFailure("ibv_reg_mr", NativeFailure.ENOMEM);
            }
            live.put(++keys, length);
            return new Keys(keys, keys, keys, address);
        }

        @Override
        public void deregister(Keys gone, Object memory) {
            assertNotNull(live.remove((int) gone.local()), "deregistered twice");
        }
    }

    private static ByteBuffer buffer() {
        return ByteBuffer.allocateDirect(1000);
    }

    private int use(Buffer buffer, long offset, long length, int access) {
        Registration registration = cache.acquire(buffer, offset, length, access);
        cache.release(registration);
        return (int) registration.localKey();
    }

    @Test
    void anEntryServesOnlyItsOwnBufferRangeAndRights() {
        ByteBuffer buffer = buffer();
        int key = use(buffer, 100, 100, READ);
        assertEquals(key, use(buffer, 100, 100, READ));
        assertEquals(key, use(buffer, 150, 50, READ));
        assertNotEquals(key, use(buffer, 150, 51, READ));
        assertNotEquals(key, use(buffer, 99, 2, READ));
        assertNotEquals(key, use(buffer, 100, 100, READ | Registrar.LOCAL_WRITE));
        assertEquals(5, use(buffer(), 100, 100, READ), "another buffer at the same address");
    }

    @Test
    void aWindowIsRegisteredOnceForAllPeersAndOnlyUntilTheLastLetsGo() {
        ByteBuffer window = buffer();
        Registration first = cache.acquire(window, 0, 100, WRITE);
        assertEquals(first.localKey(), use(window, 0, 100, WRITE));
        assertNotEquals(first.localKey(), use(window, 0, 99, WRITE));
        assertEquals(Set.of((int) first.localKey()), pins.live.keySet());
        cache.release(first);
        assertEquals(Map.of(), pins.live);
    }

    @Test
    void theLeastRecentlyUsedIdleEntryGoesFirstAndABusyOneNever() {
        ByteBuffer[] buffers = {buffer(), buffer(), buffer(), buffer()};
        Registration busy = cache.acquire(buffers[0], 0, 300, READ);
        int kept = use(buffers[1], 0, 300, READ);
        use(buffers[2], 0, 300, READ);
        use(buffers[1], 0, 300, READ);
        int newest = use(buffers[3], 0, 300, READ);
        assertEquals(Set.of((int) busy.localKey(), kept, newest), pins.live.keySet());
        use(buffers[2], 0, 1000, READ);
        assertEquals(Set.of((int) busy.localKey()), pins.live.keySet());
        cache.close();
        cache.release(busy);
        assertEquals(Map.of(), pins.live);
        assertNull(cache.acquire(buffers[0], 0, 1, READ));
    }

    @Test
    void theNumberOfEntriesHasABound() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(2 * RegistrationCache.MOST_ENTRIES);
        for (int i = 0; i < RegistrationCache.MOST_ENTRIES; i++) {
            assertNotNull(cache.acquire(buffer, i, 1, READ));
        }
        assertNull(cache.acquire(buffer, RegistrationCache.MOST_ENTRIES, 1, READ));
    }

    @Test
    void atTheLimitItEvictsThenRefusesAndWarnsOnce() {
        pins.limit = 500;
        ByteBuffer idle = buffer();
        use(idle, 0, 400, READ);
        assertNotNull(cache.acquire(buffer(), 0, 400, READ));
        assertEquals(List.of(), warnings);
        assertNull(cache.acquire(idle, 0, 400, READ));
        assertNull(cache.acquire(idle, 0, 400, WRITE));
        assertEquals(1, warnings.size());
    }

    @Test
    void aBufferLivesWhileItIsInUseAndNoLonger() {
        ByteBuffer buffer = buffer();
        WeakReference<Buffer> watched = new WeakReference<>(buffer);
        Registration registration = cache.acquire(buffer, 0, 100, READ);
        buffer = null;
        System.gc();
        assertFalse(watched.refersTo(null));
        cache.release(registration);
        while (!watched.refersTo(null)) {
            System.gc();
        }
        int key = use(buffer(), 0, 100, READ);
        assertEquals(Set.of(key), pins.live.keySet());
    }

    @Test
    void keysOutliveTheirUseWhileOtherThreadsRegisterAndEvict() throws Exception {
        List<ByteBuffer> shared =
                Stream.generate(RegistrationCacheTest::buffer).limit(8).toList();
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Future<?>> runs = new ArrayList<>();
        for (int thread = 0; thread < 4; thread++) {
            Random random = Seed.random(thread);
            runs.add(threads.submit(() -> {
                for (int round = 0; round < 10_000; round++) {
                    ByteBuffer buffer = shared.get(random.nextInt(shared.size()));
                    Registration held =
                            cache.acquire(buffer, 0, 1 + random.nextInt(600), round % 9 == 0 ? WRITE : READ);
                    assertTrue(pins.live.containsKey((int) held.localKey()));
                    cache.release(held);
                }
            }));
        }
        threads.shutdown();
        for (Future<?> run : runs) {
            run.get();
        }
        assertTrue(pins.bytes() <= 1000);
    }
}
