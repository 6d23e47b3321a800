package org.braidmpi.bench.report;

import java.util.Locale;
import org.braidmpi.bench.cases.Benchmark;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Subject;
import org.jspecify.annotations.Nullable;

/** Numbers as people read them. */
public final class Units {
    private Units() {}

    /** Three significant digits, or all before the point. */
    public static String number(double value) {
        int decimals = value >= 99.95 || value == 0 ? 0 : value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3;
        return String.format(Locale.ROOT, "%." + decimals + "f", value);
    }

    public static String ratio(double value) {
        return value >= 10 ? number(value) : String.format(Locale.ROOT, "%.2f", value);
    }

    public static String bytes(long bytes) {
        if (bytes >= 1 << 20 && bytes % (1 << 20) == 0) {
            return (bytes >> 20) + " MiB";
        }
        return bytes >= 1 << 10 && bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " B";
    }

    static String value(@Nullable Double value, String unit) {
        if (value == null) {
            return "-";
        }
        return switch (unit) {
            case Cell.NANOS -> time(value);
            case Cell.BYTES -> number(value / (1 << 20)) + " MiB";
            case Cell.PERCENT -> String.format(Locale.ROOT, "%.1f %%", value);
            default -> number(value) + " " + unit;
        };
    }

    static String time(double nanos) {
        if (nanos >= 1e9) {
            return number(nanos / 1e9) + " s";
        }
        if (nanos >= 1e6) {
            return number(nanos / 1e6) + " ms";
        }
        return nanos >= 1e3 ? number(nanos / 1e3) + " us" : number(nanos) + " ns";
    }

    /** Empty where the operation has no size. */
    static String size(Subject subject) {
        Benchmark.Shape shape =
                Benchmark.find(subject.operation()).map(Benchmark::shape).orElse(Benchmark.Shape.DEPTH);
        return switch (shape) {
            case LATENCY, BANDWIDTH -> bytes(subject.size());
            case DEPTH -> subject.size() == 0 ? "" : String.valueOf(subject.size());
            case UNSIZED -> "";
        };
    }

    static String setting(Subject subject) {
        return subject.ranks() + " ranks, " + subject.transport() + ", " + subject.memory() + ", " + subject.data();
    }
}
