package org.braidmpi.collectives.shm;

import org.braidmpi.base.settings.Settings;

/** How data is cut into records. */
final class Chunks {
    private static final int CACHE_LINE = 64;
    /** Below this, a record's fixed cost outweighs what its reader gains by starting early. */
    private static final int SHORTEST = 16 << 10;

    private static final int PER_CALL = 8;

    private final int longest;
    private final boolean crowded;
    private final int share;

    Chunks(SharedCollectiveSegment segment, Settings settings, boolean crowded) {
        int ranks = segment.ranks();
        this.crowded = crowded;
        // Ranks that share a core cannot overlap their work, and each record may cost a hand-over.
        long wanted = crowded ? Long.MAX_VALUE : settings.get(SharedCollectiveSettings.CHUNK_BYTES);
        this.longest = (int) Math.min(segment.longestPayload(), Math.max(wanted, (long) CACHE_LINE * ranks));
        this.share = longest / ranks & -Long.BYTES;
    }

    /** How many records a rank posts before it reads the first. */
    int ahead() {
        return crowded ? 3 : 2;
    }

    /** The most that a record can hold for each rank. */
    int share() {
        return share;
    }

    /** The bytes of each part, where each record holds {@code parts} runs of data that is {@code bytes} long. */
    int of(long bytes, int parts) {
        int most = parts == 1 ? longest : longest / parts;
        long wanted = crowded ? most : Math.min(most, Math.max(SHORTEST, bytes / PER_CALL));
        return (int) (wanted < CACHE_LINE ? wanted & -Long.BYTES : wanted & -CACHE_LINE);
    }

    /** As {@link #of}, in whole items. */
    int ofItems(long bytes, int parts, long item) {
        int chunk = of(bytes, parts);
        return (int) (bytes <= chunk ? bytes : Math.max(item, chunk - chunk % item));
    }
}
