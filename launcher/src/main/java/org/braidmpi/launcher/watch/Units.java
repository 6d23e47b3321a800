package org.braidmpi.launcher.watch;

import java.util.Locale;

/** Short forms of numbers, with three digits at the most, for tables. */
public final class Units {
    private static final String PREFIXES = "kMGTPE";

    private Units() {}

    /** "950", "1.25k", "38.0M". */
    public static String count(double value) {
        int power = 0;
        for (; value >= 999.5 && power < PREFIXES.length(); power++) {
            value /= 1000;
        }
        return power == 0 ? Long.toString(Math.round(value)) : digits(value) + PREFIXES.charAt(power - 1);
    }

    /** "80ns", "1.25us", "38.0ms", "2.00s", "5m07s", "3h20m". */
    public static String time(long nanos) {
        long seconds = nanos / 1_000_000_000;
        if (nanos < 1000) {
            return nanos + "ns";
        } else if (nanos < 999_500) {
            return digits(nanos / 1e3) + "us";
        } else if (nanos < 999_500_000) {
            return digits(nanos / 1e6) + "ms";
        } else if (seconds < 100) {
            return digits(nanos / 1e9) + "s";
        }
        return seconds < 3600
                ? String.format(Locale.ROOT, "%dm%02ds", seconds / 60, seconds % 60)
                : String.format(Locale.ROOT, "%dh%02dm", seconds / 3600, seconds / 60 % 60);
    }

    private static String digits(double value) {
        return String.format(Locale.ROOT, value < 9.995 ? "%.2f" : value < 99.95 ? "%.1f" : "%.0f", value);
    }
}
