package org.braidmpi.launcher.placement;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;
import org.braidmpi.launcher.options.Words;
import org.jspecify.annotations.Nullable;

/** The hosts of a job, from its allocation and its options. All names of this host become one. */
public final class HostList {
    private final String localName = ThisHost.name();
    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final List<List<Host>> linesOfProgram = new ArrayList<>();
    private final Set<String> toSurvey = new HashSet<>();
    private final List<String> coresOfRank = new ArrayList<>();
    private @Nullable String localAlias;

    public HostList(CommandLine line, MapPolicy policy, Settings settings, Map<String, String> environment) {
        int bareSlots = bareSlots(settings);
        List<Host> outer = unify(Allocation.of(environment));
        String outerName = "the allocation";
        List<Host> hydra = hydraHosts(line);
        if (!hydra.isEmpty()) {
            outer = within(outer, outerName, unify(hydra));
        }
        String defaultFile = settings.get(LaunchSettings.DEFAULT_HOST_FILE);
        if (outer.isEmpty() && !defaultFile.isEmpty() && !defaultFile.equals("none") && !namesHosts(line)) {
            outer = unify(HostFile.read(defaultFile, bareSlots));
            outerName = defaultFile;
        }
        for (CommandLine.Segment segment : line.segments()) {
            Options own = segment.options();
            List<Host> lines = outer;
            String source = outerName;
            if (own.has(Option.HOST_FILE)) {
                lines = within(
                        outer,
                        source,
                        unify(HostFile.read(own.text(Option.HOST_FILE, ""), outer.isEmpty() ? bareSlots : Host.CORES)));
                source = own.text(Option.HOST_FILE, "");
                // The first program's host file serves those that name none.
                if (linesOfProgram.isEmpty()) {
                    outer = lines;
                    outerName = source;
                }
            }
            if (own.has(Option.HOST)) {
                lines = within(lines, source, unify(listed(own, Option.HOST, lines.isEmpty() ? 1 : Host.CORES)));
            }
            if (!policy.rankFile().isEmpty()) {
                lines = linesOfProgram.isEmpty()
                        ? readRankFile(policy.rankFile(), lines, source)
                        : linesOfProgram.get(0);
            } else if (lines.isEmpty()) {
                lines = linesOfProgram.isEmpty()
                        ? unify(List.of(Host.of(localName, bareSlots)))
                        : linesOfProgram.get(0);
            }
            add(lines, policy, line.options().positive(Option.HYDRA_PER_HOST));
        }
    }

    /** Each host once. */
    public List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    public boolean isLocal(Host host) {
        return host.name().equals(localAlias);
    }

    /** Whether the ranks of some program cannot be placed without the host's {@link HostFacts}. */
    public boolean needsSurvey(Host host) {
        return toSurvey.contains(host.name());
    }

    /** The hosts that a program may use, as they were listed, with repeats. */
    List<Host> linesOf(int program) {
        return linesOfProgram.get(program);
    }

    /** The {@link CoreList} that a rank file gives a rank; otherwise empty. */
    public String coresOf(int rank) {
        return rank < coresOfRank.size() ? coresOfRank.get(rank) : "";
    }

    static Map<String, Host> merge(List<Host> lines) {
        Map<String, Host> merged = new LinkedHashMap<>();
        for (Host line : lines) {
            Host earlier = merged.get(line.name());
            merged.put(line.name(), earlier == null ? line : earlier.plus(line));
        }
        return merged;
    }

    private void add(List<Host> lines, MapPolicy policy, int slotsOfEach) {
        List<Host> kept = new ArrayList<>();
        for (Host host : slotsOfEach > 0 ? merge(lines).values() : lines) {
            if (host.slots() != 0 && !(policy.noLocal() && isLocal(host))) {
                kept.add(slotsOfEach > 0 ? host.withSlots(slotsOfEach) : host);
            }
        }
        if (kept.isEmpty()) {
            throw new LaunchError(
                    policy.noLocal() ? "--nolocal leaves no host to run on" : "every listed host has 0 slots");
        }
        linesOfProgram.add(kept);
        for (Host host : merge(kept).values()) {
            hosts.putIfAbsent(host.name(), host);
            if (host.slots() == Host.CORES || policy.countedPart() != Level.NODE) {
                toSurvey.add(host.name());
            }
        }
    }

    /** A line for each rank, in their order. */
    private List<Host> readRankFile(String file, List<Host> outer, String outerName) {
        List<Host> lines = new ArrayList<>();
        for (RankFile.Entry entry : RankFile.read(file, List.copyOf(merge(outer).values()))) {
            lines.add(entry.host());
            coresOfRank.add(entry.cores());
        }
        return within(outer, outerName, unify(lines));
    }

    private static int bareSlots(Settings settings) {
        String given = settings.get(LaunchSettings.DEFAULT_SLOTS);
        if (List.of("cores", "hwthreads").contains(given.toLowerCase(Locale.ROOT))) {
            return Host.CORES;
        }
        return Host.count("the setting " + LaunchSettings.DEFAULT_SLOTS.name(), given, 1);
    }

    private static boolean namesHosts(CommandLine line) {
        Options first = line.segments().get(0).options();
        return first.has(Option.HOST_FILE) || first.has(Option.HOST);
    }

    private static List<Host> hydraHosts(CommandLine line) {
        if (line.options().has(Option.HYDRA_HOSTS)) {
            return listed(line.options(), Option.HYDRA_HOSTS, 1);
        }
        String file = line.options().text(Option.HYDRA_FILE, "");
        return file.isEmpty() ? List.of() : HostFile.read(file, 1);
    }

    private static List<Host> listed(Options options, Option option, int bareSlots) {
        List<Host> listed = new ArrayList<>();
        for (String item : options.items(option)) {
            listed.add(Host.parse(item, bareSlots));
        }
        if (listed.isEmpty()) {
            throw new LaunchError(option.names().get(0) + " names no host");
        }
        return listed;
    }

    /** A list inside another one picks from it, and a bare name keeps the slots that it has there. */
    private static List<Host> within(List<Host> outer, String outerName, List<Host> chosen) {
        if (outer.isEmpty()) {
            return chosen;
        }
        Map<String, Host> allowed = new HashMap<>();
        for (Host host : merge(outer).values()) {
            allowed.put(host.name().toLowerCase(Locale.ROOT), host);
            allowed.putIfAbsent(shortName(host.name()), host);
        }
        Map<String, Host> merged = merge(chosen);
        List<Host> picked = new ArrayList<>();
        for (Host host : chosen) {
            Host known =
                    allowed.getOrDefault(host.name().toLowerCase(Locale.ROOT), allowed.get(shortName(host.name())));
            if (known == null) {
                throw new LaunchError("the host " + host.name() + " is not in " + outerName);
            }
            boolean bare = Objects.requireNonNull(merged.get(host.name())).slots() == Host.CORES;
            picked.add((bare ? known : known.withSlots(host.slotsOrOne())).refinedBy(host));
        }
        return picked;
    }

    private List<Host> unify(List<Host> lines) {
        List<Host> unified = new ArrayList<>();
        for (Host host : lines) {
            if (host.user().isEmpty() && host.port() == 0 && namesThisHost(host.name())) {
                String alias = localAlias == null ? host.name() : localAlias;
                localAlias = alias;
                unified.add(host.withName(alias));
            } else {
                unified.add(host);
            }
        }
        return unified;
    }

    /** No name is resolved, as that may take seconds. A name of this host that is missed only costs a login. */
    private boolean namesThisHost(String name) {
        if (name.equalsIgnoreCase(localName) || name.equals("localhost") || name.equals("127.0.0.1")) {
            return true;
        }
        if (!isAddress(name)) {
            return (name.indexOf('.') < 0 || localName.indexOf('.') < 0)
                    && shortName(name).equals(shortName(localName));
        }
        try {
            return NetworkInterface.getByInetAddress(
                            InetAddress.getByName(name.indexOf(':') < 0 ? name : "[" + name + "]"))
                    != null;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isAddress(String name) {
        String[] parts = name.split("\\.", -1);
        boolean dottedQuad = parts.length == 4;
        for (String part : parts) {
            dottedQuad &= Words.natural(part) >= 0 && Words.natural(part) <= 255;
        }
        return dottedQuad || name.indexOf(':') >= 0;
    }

    private static String shortName(String name) {
        int dot = name.indexOf('.');
        // No domain ends in a number: rack.1 and rack.2 are two hosts.
        boolean hasDomain = dot >= 0 && Words.natural(name.substring(name.lastIndexOf('.') + 1)) < 0;
        return (hasDomain ? name.substring(0, dot) : name).toLowerCase(Locale.ROOT);
    }
}
