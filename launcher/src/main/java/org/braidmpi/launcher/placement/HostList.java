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
import org.braidmpi.core.bootstrap.ThisHost;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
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
    private @Nullable String localAlias;

    public HostList(CommandLine line, MapPolicy policy, Map<String, String> environment) {
        List<Host> outer = unify(Allocation.of(environment));
        String outerName = "the allocation";
        List<Host> hydra = hydraHosts(line.options(), environment);
        if (!hydra.isEmpty()) {
            outer = within(outer, outerName, unify(hydra));
        }
        for (CommandLine.Segment segment : line.segments()) {
            Options own = segment.options();
            List<Host> lines = outer;
            String source = outerName;
            if (own.has(Option.HOST_FILE)) {
                lines = within(outer, source, unify(HostFile.read(own.text(Option.HOST_FILE, ""), Host.CORES)));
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
            if (lines.isEmpty()) {
                lines = linesOfProgram.isEmpty()
                        ? unify(List.of(Host.of(localName, Host.CORES)))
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

    /** Whether the ranks of some program cannot be placed without the host's {@link Survey}. */
    public boolean needsSurvey(Host host) {
        return toSurvey.contains(host.name());
    }

    /** The hosts that a program may use, as they were listed, with repeats. */
    List<Host> linesOf(int program) {
        return linesOfProgram.get(program);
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
            if (!policy.noLocal() || !isLocal(host)) {
                kept.add(slotsOfEach > 0 ? host.withSlots(slotsOfEach) : host);
            }
        }
        if (kept.isEmpty()) {
            throw new LaunchError("--nolocal leaves no host to run on");
        }
        linesOfProgram.add(kept);
        for (Host host : merge(kept).values()) {
            hosts.putIfAbsent(host.name(), host);
            if (host.slots() == Host.CORES || policy.countedPart() != Level.NODE) {
                toSurvey.add(host.name());
            }
        }
    }

    private static List<Host> hydraHosts(Options options, Map<String, String> environment) {
        if (options.has(Option.HYDRA_HOSTS)) {
            return listed(options, Option.HYDRA_HOSTS, 1);
        }
        String file = options.text(Option.HYDRA_FILE, environment.getOrDefault("HYDRA_HOST_FILE", ""));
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
            picked.add((bare ? known : known.withSlots(Math.max(1, host.slots()))).refinedBy(host));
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
            return NetworkInterface.getByInetAddress(InetAddress.getByName(name)) != null;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isAddress(String name) {
        return name.indexOf(':') >= 0 || Words.natural(name.substring(name.lastIndexOf('.') + 1)) >= 0;
    }

    private static String shortName(String name) {
        int dot = name.indexOf('.');
        return (dot < 0 || isAddress(name) ? name : name.substring(0, dot)).toLowerCase(Locale.ROOT);
    }
}
