package org.braidmpi.launcher.placement;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;
import org.braidmpi.launcher.options.Words;

/** What --map-by, --rank-by, --bind-to and their short forms ask for. */
public final class MapPolicy {
    /** How ranks are given to hosts. */
    enum Order {
        FILL,
        ROUND_ROBIN,
        SEQUENCE,
        PER_PART
    }

    private Order order = Order.FILL;
    private Level part = Level.NODE;
    private int perPart = 1;
    private int width = 1;
    private boolean widthGiven;
    private boolean oversubscribe;
    private boolean noLocal;
    private boolean hwThreads;
    private boolean numberByHost;
    private boolean displays;
    private String rankFile;
    private final Binding binding;

    public MapPolicy(Options options) {
        oversubscribe = !options.has(Option.NO_OVERSUBSCRIBE);
        noLocal = options.has(Option.NO_LOCAL);
        hwThreads = options.has(Option.HWTHREADS);
        rankFile = options.text(Option.RANK_FILE, "");
        widthGiven = options.has(Option.CPUS_PER_RANK);
        width = Math.max(1, options.positive(Option.CPUS_PER_RANK));
        if (options.has(Option.BY_NODE)) {
            order = Order.ROUND_ROBIN;
        }
        Options.Given mapBy = options.last(Option.MAP_BY);
        if (mapBy != null) {
            readMapBy(mapBy);
        }
        numberByHost = order == Order.ROUND_ROBIN && part == Level.NODE;
        if (options.has(Option.PER_HOST) || options.has(Option.ONE_PER_HOST)) {
            order = Order.PER_PART;
            part = Level.NODE;
            perPart = Math.max(1, options.positive(Option.PER_HOST));
        } else if (options.has(Option.PER_SOCKET)) {
            order = Order.PER_PART;
            part = Level.SOCKET;
            perPart = options.positive(Option.PER_SOCKET);
        }
        if (!rankFile.isEmpty()) {
            order = Order.SEQUENCE;
        }
        Options.Given rankBy = options.last(Option.RANK_BY);
        if (rankBy != null) {
            numberByHost = rankBy.value().equalsIgnoreCase("node");
            if (!List.of("slot", "fill", "core", "node").contains(rankBy.value().toLowerCase(Locale.ROOT))) {
                throw rankBy.invalid("slot, fill, core or node");
            }
        }
        binding = readBinding(options);
    }

    Order order() {
        return order;
    }

    /** The part that {@link #perPart} counts for. */
    public Level countedPart() {
        return order == Order.PER_PART ? part : Level.NODE;
    }

    int perPart() {
        return perPart;
    }

    /** The processors that each rank takes. */
    int width() {
        return width;
    }

    boolean oversubscribe() {
        return oversubscribe;
    }

    boolean noLocal() {
        return noLocal;
    }

    boolean numberByHost() {
        return numberByHost;
    }

    /** Empty if there is none. */
    String rankFile() {
        return rankFile;
    }

    /** Whether the policy asks for the map to be printed. */
    public boolean displays() {
        return displays;
    }

    public Binding binding() {
        return binding;
    }

    private void readMapBy(Options.Given given) {
        Deque<String> words = new ArrayDeque<>();
        for (String word : given.value().split(":", -1)) {
            if (word.regionMatches(true, 0, "file=", 0, "file=".length())) {
                rankFile = word.substring("file=".length());
            } else {
                words.addAll(Arrays.asList(word.toLowerCase(Locale.ROOT).split(",", -1)));
            }
        }
        String first = Objects.requireNonNullElse(words.poll(), "");
        if (first.equals("rankfile")
                ? rankFile.isEmpty()
                : given.value().toLowerCase(Locale.ROOT).contains("file=")) {
            throw given.invalid("like rankfile:file=FILE");
        }
        switch (first) {
            case "", "slot" -> order = Order.FILL;
            case "node" -> order = Order.ROUND_ROBIN;
            case "seq", "rankfile" -> order = Order.SEQUENCE;
            case "ppr" -> {
                order = Order.PER_PART;
                perPart = words.size() < 2 ? -1 : Words.natural(words.remove());
                if (perPart < 1) {
                    throw given.invalid("like ppr:2:node");
                }
                part = level(given, words.remove());
            }
            default -> part = level(given, first);
        }
        for (String modifier : words) {
            switch (modifier) {
                case "oversubscribe" -> oversubscribe = true;
                case "nooversubscribe" -> oversubscribe = false;
                case "nolocal" -> noLocal = true;
                case "display", "displaydevel" -> displays = true;
                case "hwtcpus" -> hwThreads = true;
                case "corecpus" -> hwThreads = false;
                case "span" -> order = order == Order.FILL ? Order.ROUND_ROBIN : order;
                default -> {
                    width = modifier.startsWith("pe=") ? Words.natural(modifier.substring(3)) : -1;
                    widthGiven = true;
                    if (width < 1) {
                        throw given.invalid(
                                "followed only by PE=N, SPAN, OVERSUBSCRIBE, NOOVERSUBSCRIBE, NOLOCAL, HWTCPUS"
                                        + " or DISPLAY");
                    }
                }
            }
        }
    }

    private Binding readBinding(Options options) {
        Level bindTo = widthGiven ? Level.CORE : Level.NODE;
        boolean overload = false;
        Options.Given given = options.last(Option.BIND_TO);
        if (given != null) {
            String[] words =
                    given.value().toLowerCase(Locale.ROOT).replace(',', ':').split(":", -1);
            bindTo = level(given, words[0]);
            for (int i = 1; i < words.length; i++) {
                overload |= words[i].startsWith("overload");
                if (!List.of("overload", "overload-allowed", "if-supported").contains(words[i])) {
                    throw given.invalid("followed only by overload-allowed or if-supported");
                }
            }
        }
        if (hwThreads && bindTo == Level.CORE) {
            bindTo = Level.HWTHREAD;
        }
        Options.Given cpuSet = options.last(Option.CPU_SET);
        if (cpuSet != null) {
            try {
                ThisHost.parseCpuList(cpuSet.value());
            } catch (IllegalArgumentException e) {
                throw cpuSet.invalid("a list of processors such as 0-3,8");
            }
        }
        int inRow = order == Order.PER_PART ? perPart : 1;
        return new Binding(bindTo, part, inRow, width, options.text(Option.CPU_SET, ""), overload);
    }

    private static Level level(Options.Given given, String name) {
        Level level = Level.named(name);
        if (level == null) {
            throw given.invalid((given.option() == Option.MAP_BY ? "slot, node, seq, ppr:K:PART, " : "none, ")
                    + "hwthread, core, l1cache, l2cache, l3cache, numa or socket");
        }
        return level;
    }
}
