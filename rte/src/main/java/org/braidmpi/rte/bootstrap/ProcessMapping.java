package org.braidmpi.rte.bootstrap;

import org.jspecify.annotations.Nullable;

/**
 * The host of each rank, in PMI's short form. In "(vector,(a,n,p),...)" hosts a to a+n-1 each take p ranks in a row,
 * and the list repeats while ranks are left. So a job of any size is described in a few bytes.
 */
public final class ProcessMapping {
    private static final String START = "(vector,";

    private ProcessMapping() {}

    public static String format(int[] nodes) {
        StringBuilder text = new StringBuilder(START);
        for (int rank = 0; rank < nodes.length; ) {
            int first = nodes[rank];
            int each = runLength(nodes, rank);
            int count = 0;
            while (rank < nodes.length && nodes[rank] == first + count && runLength(nodes, rank) == each) {
                count++;
                rank += each;
            }
            text.append('(').append(first).append(',').append(count).append(',').append(each);
            text.append(rank < nodes.length ? ")," : ")");
        }
        return text.append(')').toString();
    }

    /** The host of each rank, or null if the text has another form. */
    public static int @Nullable [] parse(String text, int size) {
        if (!text.startsWith(START + "(") || !text.endsWith("))")) {
            return null;
        }
        String[] numbers =
                text.substring(START.length()).replace("(", "").replace(")", "").split(",");
        if (numbers.length == 0 || numbers.length % 3 != 0) {
            return null;
        }
        int[] nodes = new int[size];
        for (int rank = 0, at = 0; rank < size; at = (at + 3) % numbers.length) {
            int first = natural(numbers[at]);
            int count = natural(numbers[at + 1]);
            int each = natural(numbers[at + 2]);
            if (first < 0 || count < 1 || each < 1) {
                return null;
            }
            for (long taken = 0; taken < (long) count * each && rank < size; taken++) {
                nodes[rank++] = first + (int) (taken / each);
            }
        }
        return nodes;
    }

    private static int natural(String digits) {
        try {
            return digits.length() > 8 ? -1 : Integer.parseInt(digits);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private static int runLength(int[] nodes, int start) {
        int end = start;
        while (end < nodes.length && nodes[end] == nodes[start]) {
            end++;
        }
        return end - start;
    }
}
