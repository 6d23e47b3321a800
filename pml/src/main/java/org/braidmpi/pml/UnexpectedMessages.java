package org.braidmpi.pml;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive, in order of arrival. Most are received in that order and are never
 * hashed. The first receive that wants none of the first few builds an index for its pattern of wildcards, which is
 * kept until no message is left.
 */
final class UnexpectedMessages {
    private static final int MOST_COUNTED = 10_000_000;

    private final List<MatchTable<UnexpectedMessage>> indexes = new ArrayList<>();
    private @Nullable UnexpectedMessage oldest;
    private @Nullable UnexpectedMessage newest;
    private int indexedPatterns;
    private @Nullable Map<Long, UnexpectedMessage> offers;

    UnexpectedMessages() {
        for (int pattern = 0; pattern < MatchKey.PATTERNS; pattern++) {
            indexes.add(new MatchTable<>());
        }
    }

    void add(UnexpectedMessage message) {
        message.older = newest;
        if (newest == null) {
            oldest = message;
        } else {
            newest.newer = message;
        }
        newest = message;
        if (offers != null) {
            offers.put(offerKey(message.peer(), message.sendId), message);
        }
        for (int patterns = indexedPatterns; patterns != 0; patterns &= patterns - 1) {
            index(message, Integer.numberOfTrailingZeros(patterns));
        }
    }

    /** The oldest message that fits. */
    @Nullable
    UnexpectedMessage find(long context, long wanted) {
        UnexpectedMessage message = oldest;
        if (message == null || (message.context() == context && MatchKey.matches(wanted, message.key()))) {
            return message;
        }
        return findLater(message.newer, context, wanted);
    }

    private @Nullable UnexpectedMessage findLater(@Nullable UnexpectedMessage second, long context, long wanted) {
        UnexpectedMessage message = second;
        for (int passed = 0; passed < PostedReceives.MOST_PASSED_OVER && indexedPatterns == 0; passed++) {
            if (message == null || (message.context() == context && MatchKey.matches(wanted, message.key()))) {
                return message;
            }
            message = message.newer;
        }
        return findInIndex(context, wanted);
    }

    private @Nullable UnexpectedMessage findInIndex(long context, long wanted) {
        int pattern = MatchKey.pattern(wanted);
        if ((indexedPatterns & (1 << pattern)) == 0) {
            indexedPatterns |= 1 << pattern;
            for (UnexpectedMessage message = oldest; message != null; message = message.newer) {
                index(message, pattern);
            }
        }
        MatchTable.Entry<UnexpectedMessage> entry = indexes.get(pattern).oldest(context, wanted);
        return entry == null ? null : entry.owner;
    }

    /** Cancelling a send is rare, so the first one builds this index, which is kept until no message is left. */
    @Nullable
    UnexpectedMessage findOffer(int peer, int sendId) {
        if (offers == null) {
            offers = new HashMap<>();
            for (UnexpectedMessage message = oldest; message != null; message = message.newer) {
                offers.put(offerKey(message.peer(), message.sendId), message);
            }
        }
        return offers.get(offerKey(peer, sendId));
    }

    private static long offerKey(int peer, int sendId) {
        return (long) peer << Integer.SIZE | Integer.toUnsignedLong(sendId);
    }

    void remove(UnexpectedMessage message) {
        for (int patterns = indexedPatterns; patterns != 0; patterns &= patterns - 1) {
            int pattern = Integer.numberOfTrailingZeros(patterns);
            indexes.get(pattern).remove(message.entry(pattern));
        }
        if (message.older == null) {
            oldest = message.newer;
        } else {
            message.older.newer = message.newer;
        }
        if (message.newer == null) {
            newest = message.older;
        } else {
            message.newer.older = message.older;
        }
        message.older = null;
        message.newer = null;
        if (offers != null) {
            offers.remove(offerKey(message.peer(), message.sendId), message);
            offers = oldest == null ? null : offers;
        }
        if (oldest == null) {
            indexedPatterns = 0;
        }
    }

    /**
     * Safe outside the rank's lock, where the list may change under it: each link is read once, and the walk is
     * bounded.
     */
    int count() {
        int count = 0;
        for (UnexpectedMessage message = oldest; message != null && count < MOST_COUNTED; message = message.newer) {
            count++;
        }
        return count;
    }

    List<UnexpectedMessage> snapshot() {
        List<UnexpectedMessage> all = new ArrayList<>();
        for (UnexpectedMessage message = oldest; message != null; message = message.newer) {
            all.add(message);
        }
        return all;
    }

    private void index(UnexpectedMessage message, int pattern) {
        indexes.get(pattern).add(message.entry(pattern), message.context(), MatchKey.widen(message.key(), pattern));
    }
}
