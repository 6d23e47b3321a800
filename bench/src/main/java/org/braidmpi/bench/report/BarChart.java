package org.braidmpi.bench.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Groups of bars on a logarithmic axis, as SVG. Ratios grow up or down from 1, and times up from the axis. */
final class BarChart {
    private static final int WIDTH = 960;
    private static final int HEIGHT = 380;
    private static final int LEFT = 64;
    private static final int RIGHT = WIDTH - 16;
    private static final int TOP = 84;
    private static final int BOTTOM = HEIGHT - 48;
    private static final int MAX_BAR_WIDTH = 48;
    private static final int LABELLED_BAR_WIDTH = 22;
    private static final String INK = "#1f2933";
    private static final String FAINT_INK = "#616e7c";
    private static final String LOSS = "#c2410c";

    private final boolean ratios;
    private final Map<String, Map<String, Double>> groups = new LinkedHashMap<>();
    private final List<String> kinds = new ArrayList<>();
    private final StringBuilder svg = new StringBuilder();
    private double low;
    private double high;

    BarChart(boolean ratios) {
        this.ratios = ratios;
    }

    /** Bars of one kind share a colour. A group's name may have a second line. */
    void add(String group, String kind, double value) {
        if (value > 0 && Double.isFinite(value)) {
            groups.computeIfAbsent(group, unused -> new LinkedHashMap<>()).put(kind, value);
            if (!kind.isEmpty() && !kinds.contains(kind)) {
                kinds.add(kind);
            }
        }
    }

    boolean isEmpty() {
        return groups.isEmpty();
    }

    String draw(String title, String subtitle) {
        svg.setLength(0);
        put("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'", WIDTH, HEIGHT);
        put(" font-family='Helvetica, Arial, sans-serif' role='img'><title>%s</title>", escape(title));
        put("<rect width='%d' height='%d' fill='white'/>", WIDTH, HEIGHT);
        text(16, 26, "start", 17, INK, title);
        text(16, 46, "start", 12, FAINT_INK, subtitle);
        legend();
        axis();
        int most = groups.values().stream().mapToInt(Map::size).max().orElse(1);
        double groupWidth = (double) (RIGHT - LEFT) / groups.size();
        double barWidth = Math.min(MAX_BAR_WIDTH, groupWidth / (most + 0.5));
        double centre = LEFT + groupWidth / 2;
        for (Map.Entry<String, Map<String, Double>> group : groups.entrySet()) {
            double x = centre - barWidth * group.getValue().size() / 2;
            for (Map.Entry<String, Double> bar : group.getValue().entrySet()) {
                bar(x, barWidth, colourOf(bar.getKey()), bar.getValue());
                x += barWidth;
            }
            int y = BOTTOM + 20;
            for (String line : group.getKey().split("\n")) {
                text(centre, y, "middle", 13, INK, line);
                y += 16;
            }
            centre += groupWidth;
        }
        rule(ratios ? 1 : low, INK);
        return svg.append("</svg>\n").toString();
    }

    static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    private void legend() {
        double x = LEFT;
        for (String kind : kinds) {
            put("<rect x='%.1f' y='58' width='11' height='11' fill='%s'/>", x, colourOf(kind));
            text(x + 15, 68, "start", 12, INK, kind);
            x += 30 + 6.5 * kind.length();
        }
    }

    private void axis() {
        List<Double> values =
                groups.values().stream().flatMap(bars -> bars.values().stream()).toList();
        double base = ratios ? 2 : 10;
        double least = ratios ? Math.min(0.7, Collections.min(values)) : Collections.min(values);
        double greatest = ratios ? Math.max(1.1, Collections.max(values)) : Collections.max(values);
        int first = (int) Math.floor(Math.log(least / 1.15) / Math.log(base));
        int last = (int) Math.ceil(Math.log(greatest * 1.15) / Math.log(base));
        low = Math.pow(base, first);
        high = Math.pow(base, last);
        for (int power = first; power <= last; power++) {
            double tick = Math.pow(base, power);
            rule(tick, "#e4e7eb");
            String label = ratios
                    ? (power < 0 ? "1/" : "") + Math.round(Math.pow(2, Math.abs(power)))
                    : Units.time(tick).replaceAll("\\.0+ ", " ");
            text(LEFT - 8, y(tick) + 4, "end", 12, FAINT_INK, label);
        }
    }

    private void bar(double x, double width, String colour, double value) {
        double root = y(ratios ? 1 : low);
        double tip = y(value);
        put(
                "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'><title>%s</title></rect>",
                x + 1,
                Math.min(root, tip),
                Math.max(1, width - 2),
                Math.abs(root - tip),
                colour,
                ratios ? Units.ratio(value) : Units.time(value));
        if (width >= (ratios ? LABELLED_BAR_WIDTH : MAX_BAR_WIDTH)) {
            String label = ratios ? Units.ratio(value) : Units.time(value);
            int size = width < 36 ? 10 : 12;
            text(
                    x + width / 2,
                    tip > root ? tip + 13 : tip - 4,
                    "middle",
                    size,
                    ratios && value > 1 ? LOSS : INK,
                    label);
        }
    }

    /** From light to dark, since kinds are sizes in order. */
    private String colourOf(String kind) {
        if (kind.isEmpty()) {
            return "#9aa5b1";
        }
        double depth = kinds.size() == 1 ? 0.5 : (double) kinds.indexOf(kind) / (kinds.size() - 1);
        return String.format(
                "#%02x%02x%02x", (int) (150 - 138 * depth), (int) (200 - 140 * depth), (int) (235 - 115 * depth));
    }

    private void rule(double value, String colour) {
        put("<path d='M%d %.1fH%d' stroke='%s'/>", LEFT, y(value), RIGHT, colour);
    }

    private double y(double value) {
        return BOTTOM - (BOTTOM - TOP) * Math.log(value / low) / Math.log(high / low);
    }

    private void text(double x, double y, String anchor, int size, String colour, String text) {
        put(
                "<text x='%.1f' y='%.1f' text-anchor='%s' font-size='%d' fill='%s'>%s</text>",
                x, y, anchor, size, colour, escape(text));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void put(String form, Object... values) {
        svg.append(String.format(Locale.ROOT, form, values)).append('\n');
    }
}
