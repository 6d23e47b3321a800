package org.braidmpi.core.shm;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A weak map by identity whose look-up allocates nothing. The JDK's would hash a buffer's contents. */
@SuppressWarnings("ReferenceEquality")
final class ViewTable {
    private final ReferenceQueue<Buffer> collected = new ReferenceQueue<>();
    private @Nullable Entry[] buckets = new Entry[64];
    private int size;

    private static final class Entry extends WeakReference<Buffer> {
        final int hash;
        final SharedHeap.Place place;

        @Nullable
        Entry next;

        Entry(Buffer view, SharedHeap.Place place, ReferenceQueue<Buffer> queue) {
            super(view, queue);
            this.hash = System.identityHashCode(view);
            this.place = place;
        }
    }

    SharedHeap.@Nullable Place get(Buffer view) {
        for (Entry entry = size == 0 ? null : buckets[System.identityHashCode(view) & (buckets.length - 1)];
                entry != null;
                entry = entry.next) {
            if (entry.refersTo(view)) {
                return entry.place;
            }
        }
        return null;
    }

    void put(Buffer view, SharedHeap.Place place) {
        for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
            remove((Entry) gone);
        }
        if (++size > buckets.length) {
            @Nullable Entry[] old = buckets;
            buckets = new Entry[old.length * 2];
            for (Entry first : old) {
                for (Entry entry = first; entry != null; ) {
                    Entry next = entry.next;
                    link(entry);
                    entry = next;
                }
            }
        }
        link(new Entry(view, place, collected));
    }

    private void link(Entry entry) {
        int bucket = entry.hash & (buckets.length - 1);
        entry.next = buckets[bucket];
        buckets[bucket] = entry;
    }

    private void remove(Entry gone) {
        int bucket = gone.hash & (buckets.length - 1);
        Entry entry = buckets[bucket];
        buckets[bucket] = null;
        while (entry != null) {
            Entry next = entry.next;
            if (entry != gone) {
                link(entry);
            }
            entry = next;
        }
        size--;
    }
}
