package org.braidmpi.runtime.io;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A file's hints. A value that makes no sense is ignored, as MPI allows.
 *
 * @param given every key that the user has set
 * @param aggregators how many ranks do the reading and writing of a merged access; 0 turns merging off
 * @param chunkBytes the most that one of them reads or writes at a time
 */
record Hints(Map<String, String> given, int aggregators, int chunkBytes) {
    static final String POINTER_DIRECTORY = "shared_pointer_directory";

    private static final String MERGING = "collective_buffering";
    private static final String AGGREGATORS = "cb_nodes";
    private static final String CHUNK_BYTES = "cb_buffer_size";
    private static final int AGGREGATORS_A_HOST = 4;
    /** Small enough that a chunk is still in the cache when the system copies it. */
    private static final int USUAL_CHUNK_BYTES = 1 << 20;

    private static final int LARGEST_CHUNK_BYTES = 256 << 20;

    static Hints of(Map<String, String> given, int ranks, int hosts) {
        int aggregators = Math.min(ranks, positive(given.get(AGGREGATORS), AGGREGATORS_A_HOST * hosts));
        int chunkBytes = Math.min(LARGEST_CHUNK_BYTES, positive(given.get(CHUNK_BYTES), USUAL_CHUNK_BYTES));
        return new Hints(given, "false".equalsIgnoreCase(given.get(MERGING)) ? 0 : aggregators, chunkBytes);
    }

    /** What was given, with the values in use for the hints that are understood. */
    Map<String, String> inUse() {
        Map<String, String> all = new LinkedHashMap<>(given);
        all.put(MERGING, String.valueOf(aggregators > 0));
        all.put(AGGREGATORS, String.valueOf(aggregators));
        all.put(CHUNK_BYTES, String.valueOf(chunkBytes));
        return all;
    }

    private static int positive(@Nullable String text, int otherwise) {
        try {
            long value = text == null ? 0 : Long.parseLong(text.strip());
            return value > 0 ? (int) Math.min(value, Integer.MAX_VALUE) : otherwise;
        } catch (NumberFormatException e) {
            return otherwise;
        }
    }
}
