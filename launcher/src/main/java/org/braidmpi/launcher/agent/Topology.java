package org.braidmpi.launcher.agent;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.placement.Binding;
import org.braidmpi.launcher.placement.CoreList;
import org.braidmpi.launcher.placement.HostFacts;
import org.braidmpi.launcher.placement.Level;
import org.jspecify.annotations.Nullable;

/** The cores, caches and sockets of this host, as far as a set of processors reaches into them. */
public final class Topology {
    private final String system;
    private final BitSet usable;

    /** {@code system} is Linux's /sys/devices/system. */
    Topology(String system, BitSet usable) {
        this.system = system;
        this.usable = usable;
    }

    static Topology ofThisHost(BitSet usable) {
        return new Topology("/sys/devices/system", usable);
    }

    public static HostFacts survey(Level counted) {
        int parts = counted == Level.NODE
                ? 1
                : ofThisHost(ThisHost.allowedCpus()).parts(counted).size();
        return new HostFacts(Runtime.getRuntime().availableProcessors(), Math.max(1, parts));
    }

    /** The processors of each part, in the order of their lowest. */
    List<BitSet> parts(Level level) {
        List<BitSet> parts = new ArrayList<>();
        BitSet left = (BitSet) usable.clone();
        for (int cpu; (cpu = left.nextSetBit(0)) >= 0; ) {
            BitSet part = partOf(cpu, level);
            part.and(left);
            part.set(cpu);
            left.andNot(part);
            parts.add(part);
        }
        return parts;
    }

    /** The processors of each rank; or none if ranks would have to share a core and the binding forbids that. */
    List<BitSet> bind(Binding binding, int ranks) {
        List<BitSet> places = parts(binding.bindTo());
        List<BitSet> groups = parts(binding.spreadOver());
        int[] load = new int[places.size()];
        List<BitSet> bound = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            BitSet group = groups.get(rank / binding.perPart() % groups.size());
            BitSet cpus = new BitSet();
            for (int taken = 0; taken < binding.width(); taken++) {
                int place = firstWithRoom(places, load, group, binding.bindTo());
                if (place < 0) {
                    place = firstWithRoom(places, load, usable, binding.bindTo());
                }
                if (place < 0 && !binding.overload() && binding.bindTo() != Level.NODE) {
                    return List.of();
                }
                if (place < 0) {
                    Arrays.fill(load, 0);
                    place = 0;
                }
                load[place]++;
                cpus.or(places.get(place));
            }
            bound.add(cpus);
        }
        return bound;
    }

    /** The processors of the cores that a rank file names, or null if the host lacks one of them. */
    @Nullable
    BitSet processorsOf(List<CoreList> lists) {
        BitSet cpus = new BitSet();
        List<BitSet> sockets = parts(Level.SOCKET);
        for (CoreList list : lists) {
            if (list.socket() >= sockets.size()) {
                return null;
            }
            BitSet within = list.socket() == CoreList.WHOLE_HOST ? usable : sockets.get(list.socket());
            List<BitSet> cores = new Topology(system, within).parts(Level.CORE);
            if (list.cores().length() > cores.size()) {
                return null;
            }
            for (int core = 0; core < cores.size(); core++) {
                if (list.cores().isEmpty() || list.cores().get(core)) {
                    cpus.or(cores.get(core));
                }
            }
        }
        return lists.isEmpty() ? usable : cpus;
    }

    /** The least loaded place in the group that still has room, or -1. */
    private static int firstWithRoom(List<BitSet> places, int[] load, BitSet group, Level level) {
        int best = -1;
        for (int i = 0; i < load.length; i++) {
            int room = level.compareTo(Level.CORE) <= 0 ? 1 : places.get(i).cardinality();
            if (load[i] < room && places.get(i).intersects(group) && (best < 0 || load[i] < load[best])) {
                best = i;
            }
        }
        return best;
    }

    /** As in "0-3,8". */
    static String format(BitSet cpus) {
        StringJoiner list = new StringJoiner(",");
        for (int first = cpus.nextSetBit(0); first >= 0; first = cpus.nextSetBit(cpus.nextClearBit(first))) {
            int last = cpus.nextClearBit(first) - 1;
            list.add(first == last ? Integer.toString(first) : first + "-" + last);
        }
        return list.toString();
    }

    /** Where the system does not say, a core has one thread and every larger part is the whole host. */
    private BitSet partOf(int cpu, Level level) {
        String folder = system + "/cpu/cpu" + cpu;
        String list = switch (level) {
            case HWTHREAD, NODE -> "";
            case CORE -> ThisHost.read(folder + "/topology/thread_siblings_list");
            case L1CACHE -> ThisHost.read(folder + "/cache/index0/shared_cpu_list");
            case L2CACHE -> ThisHost.read(folder + "/cache/index2/shared_cpu_list");
            case L3CACHE -> ThisHost.read(folder + "/cache/index3/shared_cpu_list");
            case NUMA -> numaList(folder);
            case SOCKET -> ThisHost.read(folder + "/topology/core_siblings_list");
        };
        if (!list.isBlank()) {
            return ThisHost.parseCpuList(list);
        }
        return level.compareTo(Level.L2CACHE) <= 0 ? new BitSet() : (BitSet) usable.clone();
    }

    private String numaList(String cpuFolder) {
        for (String name : Objects.requireNonNullElse(new java.io.File(cpuFolder).list(), new String[0])) {
            if (name.startsWith("node")) {
                return ThisHost.read(system + "/node/" + name + "/cpulist");
            }
        }
        return "";
    }
}
