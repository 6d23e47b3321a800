package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Small parsers that options, host files and settings files share. */
public final class Words {
    public static final int LARGEST_NUMBER = 9_999_999;

    private Words() {}

    /** The number that the digits spell, or -1 if the text is anything else or the number is too large. */
    public static int natural(String digits) {
        int value = digits.isEmpty() ? -1 : 0;
        for (int i = 0; i < digits.length(); i++) {
            char digit = digits.charAt(i);
            value = value * 10 + digit - '0';
            if (digit < '0' || digit > '9' || value > LARGEST_NUMBER) {
                return -1;
            }
        }
        return value;
    }

    /** Splits at white space outside single or double quotes, and drops the quotes. */
    public static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        StringBuilder word = null;
        char quote = 0;
        for (int i = 0; i < line.length(); i++) {
            char next = line.charAt(i);
            if (quote == 0 && Character.isWhitespace(next)) {
                if (word != null) {
                    words.add(word.toString());
                }
                word = null;
                continue;
            }
            word = word == null ? new StringBuilder() : word;
            if (quote == 0 && (next == '"' || next == '\'')) {
                quote = next;
            } else if (next == quote) {
                quote = 0;
            } else {
                word.append(next);
            }
        }
        if (quote != 0) {
            throw new LaunchError("the quote " + quote + " is not closed in: " + line);
        }
        if (word != null) {
            words.add(word.toString());
        }
        return words;
    }

    /** The candidate that the fewest typing mistakes turn into the word; empty if there are no candidates. */
    public static String nearest(String word, Collection<String> candidates) {
        String nearest = "";
        int least = Integer.MAX_VALUE;
        for (String candidate : candidates) {
            int mistakes = mistakes(word, candidate);
            if (mistakes < least) {
                least = mistakes;
                nearest = candidate;
            }
        }
        return nearest;
    }

    /** Counts letters that are missing, extra, wrong or swapped with their neighbour. */
    static int mistakes(String typed, String meant) {
        int[][] cost = new int[typed.length() + 1][meant.length() + 1];
        for (int i = 0; i <= typed.length(); i++) {
            for (int j = 0; j <= meant.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int wrong = typed.charAt(i - 1) == meant.charAt(j - 1) ? 0 : 1;
                cost[i][j] = Math.min(cost[i - 1][j - 1] + wrong, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && typed.charAt(i - 1) == meant.charAt(j - 2)
                        && typed.charAt(i - 2) == meant.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[typed.length()][meant.length()];
    }

    /** The word as a Unix shell reads it back unchanged. */
    public static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
