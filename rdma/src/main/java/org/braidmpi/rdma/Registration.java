package org.braidmpi.rdma;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A registered run of one direct buffer. Its keys are good until it is given back to its {@link RegistrationCache}. */
public final class Registration {
    final WeakReference<Buffer> buffer;
    final int bucket;
    final long base;
    final long offset;
    final long length;
    final int access;
    final Registrar.Keys keys;

    /** Keeps the buffer from the collector while there are users. */
    @Nullable
    Buffer held;

    int users;
    boolean registered = true;

    @Nullable
    Registration nextInBucket;

    /** The neighbours in a ring: that of the idle entries, oldest first, or that of the busy ones. */
    Registration previous = this;

    Registration next = this;

    Registration(
            @Nullable Buffer buffer, int bucket, long base, long offset, long length, int access, Registrar.Keys keys) {
        this.buffer = new WeakReference<>(buffer);
        this.bucket = bucket;
        this.base = base;
        this.offset = offset;
        this.length = length;
        this.access = access;
        this.keys = keys;
    }

    /** The head of an empty ring. */
    static Registration ring() {
        return new Registration(null, -1, 0, 0, 0, 0, new Registrar.Keys(0, 0, 0, 0));
    }

    /** The address of the byte at an offset in the buffer. */
    public long address(long offsetInBuffer) {
        return base + offsetInBuffer;
    }

    /** The same byte, as a peer names it. */
    long remoteAddress(long offsetInBuffer) {
        return keys.start() + offsetInBuffer - offset;
    }

    public long localKey() {
        return keys.local();
    }

    public long remoteKey() {
        return keys.remote();
    }

    static boolean mayIdle(int access) {
        return (access & Registrar.REMOTE_WRITE) == 0;
    }

    boolean serves(Buffer other, long from, long bytes, int rights) {
        boolean fits = mayIdle(access)
                ? from >= offset && from + bytes <= offset + length && (rights & ~access) == 0
                : from == offset && bytes == length && rights == access;
        return fits && buffer.refersTo(other);
    }

    void leaveRing() {
        previous.next = next;
        next.previous = previous;
        previous = this;
        next = this;
    }

    void moveToEndOf(Registration ring) {
        leaveRing();
        previous = ring.previous;
        next = ring;
        previous.next = this;
        ring.previous = this;
    }
}
