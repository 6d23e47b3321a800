package org.braidmpi.bench.results;

/**
 * What one cell measures.
 *
 * @param row the row of the performance table, or empty
 * @param size bytes, or the length of a queue, or 0 where there is no size
 * @param transport {@code sm}, {@code tcp} or {@code openib}
 * @param data {@link #UNTOUCHED} or {@link #REWRITTEN}
 * @param memory {@link #ARRAYS} or {@link #BUFFERS}
 */
public record Subject(String row, String operation, int size, int ranks, String transport, String data, String memory) {
    public static final String UNTOUCHED = "untouched";
    public static final String REWRITTEN = "rewritten";
    public static final String ARRAYS = "arrays";
    public static final String BUFFERS = "buffers";

    public Subject withSize(int other) {
        return new Subject(row, operation, other, ranks, transport, data, memory);
    }

    public Subject withOperation(String other) {
        return new Subject(row, other, size, ranks, transport, data, memory);
    }
}
