package org.braidmpi.rdma;

import java.nio.Buffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.braidmpi.base.ffi.NativeFailure;
import org.jspecify.annotations.Nullable;

/**
 * The registrations of the user's direct buffers. Any thread may call it: looking up, pinning and evicting are one step
 * under its lock, so a key never dies while it is in use.
 *
 * <p>An entry is found by the identity of its buffer and never by address. Memory that was freed and mapped again comes
 * with another buffer object, so it cannot meet the old entry, whose pinned pages are no longer its own. An idle entry
 * therefore need not hold its buffer, and does not: that would use up the JVM's direct memory. What a peer may write to
 * is shared only by users of the very same range and is never kept idle, so no stale key can change memory that has a
 * new owner.
 */
public final class RegistrationCache {
    static final int MOST_ENTRIES = 1024;

    private final Registrar registrar;
    private final long mostBytes;
    private final Consumer<String> warnings;
    private final @Nullable Registration[] buckets = new Registration[MOST_ENTRIES];
    private final Registration idle = Registration.ring();
    private final Registration busy = Registration.ring();
    final Exposures exposures = new Exposures(this);
    private long cachedBytes;
    private int cachedEntries;
    private boolean warnedOfLimit;
    private boolean closed;

    /** Idle entries are evicted while all entries together have more than {@code mostBytes}. */
    public RegistrationCache(Registrar registrar, long mostBytes, Consumer<String> warnings) {
        this.registrar = registrar;
        this.mostBytes = mostBytes;
        this.warnings = warnings;
    }

    /** Pins a run of the buffer with at least the given rights, or returns null if the caller must copy. */
    public synchronized @Nullable Registration acquire(Buffer buffer, long offset, long length, int access) {
        if (closed || length == 0 || (buffer.isReadOnly() && access != Registrar.REMOTE_READ)) {
            return null;
        }
        int bucket = System.identityHashCode(buffer) & (MOST_ENTRIES - 1);
        Registration entry = buckets[bucket];
        while (entry != null && !entry.serves(buffer, offset, length, access)) {
            entry = entry.nextInBucket;
        }
        if (entry == null) {
            entry = register(buffer, bucket, offset, length, access);
        }
        if (entry != null && entry.users++ == 0) {
            entry.held = buffer;
            entry.moveToEndOf(busy);
        }
        return entry;
    }

    /** Once for each {@link #acquire}; it may come after {@link #close}. */
    public synchronized void release(Registration entry) {
        if (!entry.registered || --entry.users > 0) {
            return;
        }
        if (!Registration.mayIdle(entry.access)) {
            evict(entry);
            return;
        }
        entry.moveToEndOf(idle);
        shrinkTo(mostBytes, MOST_ENTRIES);
        entry.held = null;
    }

    /** Gives back the locked memory that nobody uses. Returns whether there was any. */
    public synchronized boolean evictIdle() {
        boolean any = idle.next != idle;
        shrinkTo(0, 0);
        return any;
    }

    /** Deregisters everything, in use or not. The connections must be gone by now. */
    public synchronized void close() {
        closed = true;
        shrinkTo(0, 0);
        while (busy.next != busy) {
            evict(busy.next);
        }
    }

    private @Nullable Registration register(Buffer buffer, int bucket, long offset, long length, int access) {
        long base = registrar.addressOf(buffer);
        if (base == 0) {
            return null;
        }
        evictCollected();
        if (Registration.mayIdle(access)) {
            shrinkTo(mostBytes - length, MOST_ENTRIES - 1);
            if (cachedEntries == MOST_ENTRIES) {
                return null;
            }
        }
        Registrar.Keys keys = pin(base + offset, length, access);
        if (keys == null) {
            return null;
        }
        Registration entry = new Registration(buffer, bucket, base, offset, length, access, keys);
        entry.nextInBucket = buckets[bucket];
        buckets[bucket] = entry;
        if (Registration.mayIdle(access)) {
            cachedBytes += length;
            cachedEntries++;
        }
        return entry;
    }

    private Registrar.@Nullable Keys pin(long address, long length, int access) {
        while (true) {
            try {
                return registrar.register(address, length, access);
            } catch (NativeFailure e) {
                if (!Registrar.isAtLimit(e.errno())) {
                    return null; // some memory cannot be pinned, such as a mapped file on many file systems
                }
                if (idle.next == idle) {
                    warnOfLimit(e);
                    return null;
                }
                shrinkTo(cachedBytes - length, MOST_ENTRIES);
            }
        }
    }

    private void warnOfLimit(NativeFailure failure) {
        if (!warnedOfLimit) {
            warnedOfLimit = true;
            warnings.accept("large direct buffers are copied, which is slower, because " + failure.getMessage());
        }
    }

    private void shrinkTo(long bytes, int entries) {
        while ((cachedBytes > bytes || cachedEntries > entries) && idle.next != idle) {
            evict(idle.next);
        }
    }

    /** The walk costs little beside the registration that follows it. */
    private void evictCollected() {
        for (Registration entry = idle.next; entry != idle; ) {
            Registration following = entry.next;
            if (entry.buffer.refersTo(null)) {
                evict(entry);
            }
            entry = following;
        }
    }

    private void evict(Registration entry) {
        entry.leaveRing();
        entry.registered = false;
        leaveBucket(entry);
        if (Registration.mayIdle(entry.access)) {
            cachedBytes -= entry.length;
            cachedEntries--;
        }
        try {
            registrar.deregister(entry.keys, entry.buffer.get());
        } catch (NativeFailure e) {
            warnings.accept(entry.length + " bytes stay pinned, because " + e.getMessage());
        }
        entry.held = null;
    }

    private void leaveBucket(Registration entry) {
        Registration before = buckets[entry.bucket];
        if (before == entry) {
            buckets[entry.bucket] = entry.nextInBucket;
            return;
        }
        while (Objects.requireNonNull(before).nextInBucket != entry) {
            before = before.nextInBucket;
        }
        before.nextInBucket = entry.nextInBucket;
    }
}
