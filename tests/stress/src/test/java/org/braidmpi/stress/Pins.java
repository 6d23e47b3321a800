package org.braidmpi.stress;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.rdma.Registrar;
import org.braidmpi.rdma.Registration;
import org.braidmpi.rdma.RegistrationCache;

/** A device that only remembers which keys are alive. Like a real one, it may be called by two threads at once. */
final class Pins implements Registrar {
    static final ByteBuffer FIRST = ByteBuffer.allocateDirect(100);
    static final ByteBuffer SECOND = ByteBuffer.allocateDirect(100);

    private final AtomicInteger keys = new AtomicInteger();
    private final AtomicInteger aliveBits = new AtomicInteger();

    /** It has room for one buffer. */
    final RegistrationCache cache = new RegistrationCache(this, 100, warning -> {});

    /** Returns whether the key was alive for as long as it was held. */
    boolean use(ByteBuffer buffer) {
        Registration held = cache.acquire(buffer, 0, 100, Registrar.REMOTE_READ);
        boolean alive = (aliveBits.get() & (1 << (int) held.remoteKey())) != 0;
        cache.release(held);
        return alive;
    }

    int alive() {
        return Integer.bitCount(aliveBits.get());
    }

    int made() {
        return keys.get();
    }

    @Override
    public long addressOf(Buffer buffer) {
        return 4096;
    }

    @Override
    public Keys register(long address, long length, int access) {
        int key = keys.incrementAndGet();
        aliveBits.addAndGet(1 << key);
        return new Keys(key, key, key, address);
    }

    @Override
    public void deregister(Keys gone, Object memory) {
        aliveBits.addAndGet(-(1 << (int) gone.remote()));
    }
}
