package org.braidmpi.pml;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A hash table from context and key to a first-in, first-out queue. It is linked through its entries. */
@SuppressWarnings("ReferenceEquality")
final class MatchTable<T> {
    private @Nullable Entry<T>[] buckets = newBuckets(16);
    private int keys;

    /** Entries with one key form a circle. Only the oldest is in its bucket's chain. */
    static final class Entry<T> {
        final T owner;
        private long context;
        private long key;
        private Entry<T> older = this;
        private Entry<T> newer = this;
        private @Nullable Entry<T> nextInBucket;
        private boolean oldest;

        Entry(T owner) {
            this.owner = owner;
        }
    }

    boolean isEmpty() {
        return keys == 0;
    }

    @Nullable
    Entry<T> oldest(long context, long key) {
        Entry<T> entry = buckets[bucket(context, key)];
        while (entry != null && (entry.key != key || entry.context != context)) {
            entry = entry.nextInBucket;
        }
        return entry;
    }

    void add(Entry<T> entry, long context, long key) {
        entry.context = context;
        entry.key = key;
        Entry<T> first = oldest(context, key);
        entry.oldest = first == null;
        if (first != null) {
            entry.newer = first;
            entry.older = first.older;
            first.older.newer = entry;
            first.older = entry;
        } else {
            if (++keys > buckets.length / 2) {
                grow();
            }
            chain(entry);
        }
    }

    void remove(Entry<T> entry) {
        if (entry.oldest) {
            unchain(entry);
            if (entry.newer == entry) {
                keys--;
                return;
            }
            entry.newer.oldest = true;
            chain(entry.newer);
        }
        entry.older.newer = entry.newer;
        entry.newer.older = entry.older;
        entry.older = entry;
        entry.newer = entry;
    }

    /** Every owner, in no particular order. */
    void collect(List<T> into) {
        for (Entry<T> bucket : buckets) {
            for (Entry<T> first = bucket; first != null; first = first.nextInBucket) {
                Entry<T> entry = first;
                do {
                    into.add(entry.owner);
                    entry = entry.newer;
                } while (entry != first);
            }
        }
    }

    private void chain(Entry<T> entry) {
        int bucket = bucket(entry.context, entry.key);
        entry.nextInBucket = buckets[bucket];
        buckets[bucket] = entry;
    }

    private void unchain(Entry<T> entry) {
        int bucket = bucket(entry.context, entry.key);
        Entry<T> before = buckets[bucket];
        if (before == entry) {
            buckets[bucket] = entry.nextInBucket;
        } else {
            while (Objects.requireNonNull(before).nextInBucket != entry) {
                before = before.nextInBucket;
            }
            before.nextInBucket = entry.nextInBucket;
        }
        entry.nextInBucket = null;
    }

    private void grow() {
        @Nullable Entry<T>[] old = buckets;
        buckets = newBuckets(old.length * 4);
        for (Entry<T> bucket : old) {
            for (Entry<T> entry = bucket; entry != null; ) {
                Entry<T> next = entry.nextInBucket;
                chain(entry);
                entry = next;
            }
        }
    }

    private int bucket(long context, long key) {
        return (int)
                (((context * 31 + key) * 0x9e37_79b9_7f4a_7c15L) >>> Long.numberOfLeadingZeros(buckets.length - 1));
    }

    @SuppressWarnings("unchecked")
    private static <T> @Nullable Entry<T>[] newBuckets(int length) {
        return (Entry<T>[]) new Entry<?>[length];
    }
}
