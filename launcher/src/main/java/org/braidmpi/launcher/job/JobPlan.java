package org.braidmpi.launcher.job;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.agent.HostPlan;
import org.braidmpi.launcher.agent.Topology;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.GivenSettings;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Options;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.launcher.placement.Host;
import org.braidmpi.launcher.placement.HostFacts;
import org.braidmpi.launcher.placement.HostList;
import org.braidmpi.launcher.placement.Level;
import org.braidmpi.launcher.placement.MapPolicy;
import org.braidmpi.launcher.placement.Placement;
import org.braidmpi.rte.bootstrap.BootstrapSettings;
import org.braidmpi.rte.bootstrap.Bootstraps;
import org.braidmpi.rte.bootstrap.ProcessMapping;

/** Turns what the user asked for into a plan for each host. */
public final class JobPlan {
    private final CommandLine line;
    private final Map<String, String> environment;
    private final GivenSettings given;
    private final List<Map<String, String>> variablesOfPrograms = new ArrayList<>();
    private final MapPolicy policy;
    private final HostList hosts;
    private final int timeoutSeconds;
    private final int stdin;

    public JobPlan(CommandLine line, Map<String, String> environment) {
        this.line = line;
        this.environment = environment;
        given = new GivenSettings(line.options(), environment);
        for (CommandLine.Segment segment : line.segments()) {
            variablesOfPrograms.add(given.variablesOf(segment.options()));
        }
        policy = new MapPolicy(line.options());
        hosts = new HostList(line, policy, given.settings(), environment);
        timeoutSeconds = readTimeout();
        stdin = readStdin();
    }

    public Options options() {
        return line.options();
    }

    public Settings settings() {
        return given.settings();
    }

    public List<String> warnings() {
        List<String> all = new ArrayList<>(line.warnings());
        all.addAll(given.warnings());
        return options().has(Option.QUIET) ? List.of() : all;
    }

    /** The hosts and the map as --do-not-launch shows them. Other hosts are taken to be like this one. */
    public String preview() {
        Map<String, HostFacts> surveys = new HashMap<>();
        HostFacts local = Topology.survey(countedPart());
        String note = "";
        for (Host host : hosts.hosts()) {
            surveys.put(host.name(), local);
            if (!isLocal(host) && hosts.needsSurvey(host)) {
                note = "Hosts with no number of slots are taken to have " + local.processors()
                        + " processors, like this one.\n";
            }
        }
        return note + describe(place(surveys), true);
    }

    Map<String, String> environment() {
        return environment;
    }

    List<String> firstCommand() {
        return line.segments().get(0).command();
    }

    Level countedPart() {
        return policy.countedPart();
    }

    boolean isLocal(Host host) {
        return hosts.isLocal(host);
    }

    /** 0 if there is no limit. */
    int timeoutSeconds() {
        return timeoutSeconds;
    }

    Programs preparePrograms() {
        return new Programs(line, variablesOfPrograms, environment, settings());
    }

    /** The hosts that get an agent: those with ranks, or all if it takes their processors to know which have ranks. */
    List<Host> hostsToStart() {
        Map<String, HostFacts> surveys = new HashMap<>();
        for (Host host : hosts.hosts()) {
            if (hosts.needsSurvey(host)) {
                if (!isLocal(host) || hosts.hosts().size() == 1) {
                    return hosts.hosts();
                }
                surveys.put(host.name(), Topology.survey(countedPart()));
            }
        }
        Set<String> used = new HashSet<>();
        for (Placement.Seat seat : place(surveys).seats()) {
            used.add(seat.host());
        }
        List<Host> needed = new ArrayList<>();
        for (Host host : hosts.hosts()) {
            if (used.contains(host.name()) || surveys.containsKey(host.name())) {
                needed.add(host);
            }
        }
        return needed;
    }

    Placement place(Map<String, HostFacts> surveys) {
        Placement placement = new Placement(line, hosts, policy, surveys);
        int size = placement.seats().size();
        if (stdin >= size) {
            throw new LaunchError("--stdin is " + stdin + ", but the job has ranks 0 to " + (size - 1));
        }
        return placement;
    }

    /** What --display-allocation and --display-map ask for. */
    String describe(Placement placement, boolean always) {
        StringBuilder text = new StringBuilder();
        if (options().has(Option.DISPLAY_ALLOCATION)) {
            text.append("Allocation:\n");
            for (Host host : hosts.hosts()) {
                text.append("  ").append(host.name()).append(" slots=").append(placement.slotsOf(host));
                text.append(host.maxSlots() == Host.NO_LIMIT ? "" : " max_slots=" + host.maxSlots())
                        .append('\n');
            }
        }
        if (always || policy.displays() || options().has(Option.DISPLAY_MAP)) {
            text.append("Map of ").append(placement.seats().size()).append(" ranks:\n");
            int rank = 0;
            for (Placement.Seat seat : placement.seats()) {
                text.append("  rank ")
                        .append(rank++)
                        .append(" on ")
                        .append(seat.host())
                        .append(": ");
                text.append(String.join(" ", line.segments().get(seat.program()).command()))
                        .append('\n');
            }
        }
        return text.toString();
    }

    /** A plan for each host that has ranks. */
    Map<String, HostPlan> hostPlans(Placement placement, Programs programs) {
        List<Placement.Seat> seats = placement.seats();
        Map<String, Integer> numbers = new HashMap<>();
        List<List<HostPlan.Start>> starts = new ArrayList<>();
        int[] nodes = new int[seats.size()];
        for (int rank = 0; rank < nodes.length; rank++) {
            nodes[rank] = numbers.getOrDefault(seats.get(rank).host(), numbers.size());
            if (numbers.put(seats.get(rank).host(), nodes[rank]) == null) {
                starts.add(new ArrayList<>());
            }
            starts.get(nodes[rank]).add(new HostPlan.Start(rank, seats.get(rank).program(), hosts.coresOf(rank)));
        }
        long jobId = ThisHost.randomLong();
        byte[] secret = ThisHost.randomBytes(Bootstraps.SECRET_LENGTH);
        String mapping = ProcessMapping.format(nodes);
        Map<String, HostPlan> plans = new HashMap<>();
        for (Host host : hosts.hosts()) {
            Integer number = numbers.get(host.name());
            if (number != null) {
                plans.put(
                        host.name(),
                        new HostPlan(
                                jobId,
                                secret,
                                nodes.length,
                                placement.totalSlots(),
                                mapping,
                                programs.forHost(isLocal(host)),
                                starts.get(number),
                                given.variables(!isLocal(host)),
                                policy.binding(),
                                stdin,
                                options().has(Option.MERGE_STDERR),
                                options().has(Option.REPORT_BINDINGS),
                                options().has(Option.VERBOSE)));
            }
        }
        return plans;
    }

    private int readTimeout() {
        Options.Given option = options().last(Option.TIMEOUT);
        String text = option != null ? option.value() : environment.getOrDefault("MPIEXEC_TIMEOUT", "0");
        int seconds = Words.natural(text);
        if (seconds < 0) {
            String source = option != null ? option.spelling() : "MPIEXEC_TIMEOUT";
            throw new LaunchError(source + " is \"" + text + "\", but must be a whole number of seconds");
        }
        return seconds;
    }

    private int readStdin() {
        Options.Given option = options().last(Option.STDIN);
        if (option == null) {
            return 0;
        }
        return switch (option.value().toLowerCase(Locale.ROOT)) {
            case "all" -> HostPlan.ALL_RANKS;
            case "none" -> HostPlan.NO_RANK;
            default -> {
                if (Words.natural(option.value()) < 0) {
                    throw option.invalid("a rank, all or none");
                }
                yield Words.natural(option.value());
            }
        };
    }

    /** Whether the job runs under {@code --with-ft ulfm}. */
    public boolean outlivesDeaths() {
        return settings().get(BootstrapSettings.FAULT_TOLERANCE);
    }

    /** Whether a rank of another job has started this mpirun. */
    public boolean isSpawned() {
        return !settings().given().getOrDefault("dpm_parent_port", "").isEmpty();
    }
}
