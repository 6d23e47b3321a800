package org.braidmpi.pml;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message. A message goes to the oldest that fits, whatever its wildcards. Most are matched in
 * about the order of posting and are never hashed: they wait in a queue, which moves to the table when a message passes
 * over its first few. So all in the table are older than all in the queue.
 */
final class PostedReceives {
    private static final int MOST_COUNTED = 10_000_000;

    /** Enough for a 3-D halo, whose messages come in any order. A step along the queue is far cheaper than hashing. */
    static final int MOST_PASSED_OVER = 12;

    private final MatchTable<RecvRequest> table = new MatchTable<>();
    private final int[] countOfPattern = new int[MatchKey.PATTERNS];
    private @Nullable RecvRequest first;
    private @Nullable RecvRequest last;
    private long hashed;

    void add(RecvRequest request) {
        if (last == null) {
            first = request;
        } else {
            last.nextPosted = request;
        }
        last = request;
    }

    @Nullable
    RecvRequest take(long context, long key) {
        RecvRequest request = table.isEmpty() ? null : takeFromTable(context, key);
        if (request != null || first == null) {
            return request;
        }
        request = first;
        if (request.context() == context && MatchKey.matches(request.key(), key)) {
            dequeue(request);
            return request;
        }
        return takeLater(request, context, key);
    }

    private @Nullable RecvRequest takeLater(RecvRequest head, long context, long key) {
        RecvRequest before = head;
        for (int passed = 0; passed < MOST_PASSED_OVER; passed++) {
            RecvRequest request = before.nextPosted;
            if (request == null) {
                return null;
            } else if (request.context() == context && MatchKey.matches(request.key(), key)) {
                before.nextPosted = request.nextPosted;
                last = request.nextPosted == null ? before : last;
                request.nextPosted = null;
                return request;
            }
            before = request;
        }
        hashQueue();
        return takeFromTable(context, key);
    }

    private void dequeue(RecvRequest head) {
        first = head.nextPosted;
        if (first == null) {
            last = null;
        } else {
            head.nextPosted = null;
        }
    }

    private void hashQueue() {
        for (RecvRequest request = first; request != null; request = first) {
            dequeue(request);
            request.order = hashed++;
            countOfPattern[MatchKey.pattern(request.key())]++;
            table.add(request.entry, request.context(), request.key());
        }
    }

    private @Nullable RecvRequest takeFromTable(long context, long key) {
        RecvRequest oldest = null;
        for (int pattern = 0; pattern < MatchKey.PATTERNS; pattern++) {
            MatchTable.Entry<RecvRequest> entry =
                    countOfPattern[pattern] == 0 ? null : table.oldest(context, MatchKey.widen(key, pattern));
            if (entry != null && (oldest == null || entry.owner.order < oldest.order)) {
                oldest = entry.owner;
            }
        }
        if (oldest != null) {
            unhash(oldest);
        }
        return oldest;
    }

    void remove(RecvRequest request) {
        hashQueue();
        unhash(request);
    }

    private void unhash(RecvRequest request) {
        countOfPattern[MatchKey.pattern(request.key())]--;
        table.remove(request.entry);
    }

    /**
     * Safe outside the rank's lock, where the queue may change under it: each link is read once, and the walk is
     * bounded.
     */
    int count() {
        int count = Arrays.stream(countOfPattern).sum();
        for (RecvRequest request = first; request != null && count < MOST_COUNTED; request = request.nextPosted) {
            count++;
        }
        return count;
    }

    List<RecvRequest> snapshot() {
        List<RecvRequest> all = new ArrayList<>();
        table.collect(all);
        for (RecvRequest request = first; request != null; request = request.nextPosted) {
            all.add(request);
        }
        return all;
    }
}
