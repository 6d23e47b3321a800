package org.braidmpi.pml;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives that wait for a message. A message goes to the oldest that fits, whatever its wildcards. */
@SuppressWarnings("ReferenceEquality")
final class PostedReceives {
    private final MatchTable<RecvRequest> table = new MatchTable<>();
    private final int[] countOfPattern = new int[Key.PATTERNS];

    /** Posted when nothing else was, and so older than all in the table. A blocking receive is never hashed. */
    private @Nullable RecvRequest first;

    private long posts;

    void add(RecvRequest request) {
        if (first == null && table.isEmpty()) {
            first = request;
        } else {
            request.order = posts++;
            countOfPattern[Key.pattern(request.key())]++;
            table.add(request.entry, request.context(), request.key());
        }
    }

    @Nullable
    RecvRequest take(long context, long key) {
        RecvRequest request = first;
        if (request != null && request.context() == context && Key.matches(request.key(), key)) {
            first = null;
            return request;
        }
        return table.isEmpty() ? null : takeFromTable(context, key);
    }

    private @Nullable RecvRequest takeFromTable(long context, long key) {
        RecvRequest oldest = null;
        for (int pattern = 0; pattern < Key.PATTERNS; pattern++) {
            MatchTable.Entry<RecvRequest> entry =
                    countOfPattern[pattern] == 0 ? null : table.oldest(context, Key.widen(key, pattern));
            if (entry != null && (oldest == null || entry.owner.order < oldest.order)) {
                oldest = entry.owner;
            }
        }
        if (oldest != null) {
            remove(oldest);
        }
        return oldest;
    }

    void remove(RecvRequest request) {
        if (first == request) {
            first = null;
        } else {
            countOfPattern[Key.pattern(request.key())]--;
            table.remove(request.entry);
        }
    }

    List<RecvRequest> snapshot() {
        List<RecvRequest> all = new ArrayList<>();
        if (first != null) {
            all.add(first);
        }
        table.collect(all);
        return all;
    }
}
