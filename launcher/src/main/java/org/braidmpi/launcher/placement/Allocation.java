package org.braidmpi.launcher.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.TextLine;
import org.braidmpi.launcher.options.Words;

/** The hosts that a batch system gave to this job. */
public final class Allocation {
    private static final int MOST_HOSTS = 1 << 20;

    private Allocation() {}

    /** The hosts from Slurm, PBS, Grid Engine or LSF; none outside an allocation. */
    public static List<Host> of(Map<String, String> environment) {
        if (inSlurm(environment)) {
            return slurm(environment);
        }
        String pbs = environment.get("PBS_NODEFILE");
        if (pbs != null && environment.containsKey("PBS_JOBID")) {
            return HostFile.read(pbs, 1);
        }
        List<Host> hosts = new ArrayList<>();
        String gridEngine = environment.get("PE_HOSTFILE");
        String lsf = environment.get("LSB_MCPU_HOSTS");
        if (gridEngine != null && environment.containsKey("JOB_ID")) {
            for (TextLine line : TextLine.read("host file of Grid Engine", gridEngine)) {
                hosts.add(pair(line.place(), Arrays.asList(line.text().split("\\s+")), 0));
            }
        } else if (lsf != null && environment.containsKey("LSB_JOBID")) {
            List<String> words = Words.split(lsf);
            for (int i = 0; i < words.size(); i += 2) {
                hosts.add(pair("LSB_MCPU_HOSTS", words, i));
            }
        }
        return hosts;
    }

    public static boolean inSlurm(Map<String, String> environment) {
        return (environment.containsKey("SLURM_JOB_ID") || environment.containsKey("SLURM_JOBID"))
                && !slurmNodes(environment).isEmpty();
    }

    /** In a task of srun: how many tasks of its step this node has. Elsewhere it is 1. */
    public static int tasksOnThisNode(Map<String, String> environment) {
        String variable = "SLURM_STEP_TASKS_PER_NODE";
        List<Integer> counts = expandCounts(variable, environment.getOrDefault(variable, ""));
        int node = Words.natural(environment.getOrDefault("SLURM_NODEID", ""));
        return node >= 0 && node < counts.size() ? Math.max(1, counts.get(node)) : 1;
    }

    private static String slurmNodes(Map<String, String> environment) {
        return environment.getOrDefault("SLURM_JOB_NODELIST", environment.getOrDefault("SLURM_NODELIST", ""));
    }

    private static Host pair(String source, List<String> words, int index) {
        if (index + 1 >= words.size()) {
            throw new LaunchError(source + ": " + words.get(index) + " has no number of slots");
        }
        return Host.parse(words.get(index), Host.count(source + ": the number of slots", words.get(index + 1), 0));
    }

    private static List<Host> slurm(Map<String, String> environment) {
        List<String> names = expandNames(slurmNodes(environment));
        for (String variable : List.of("SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE")) {
            List<Integer> counts = expandCounts(variable, environment.getOrDefault(variable, ""));
            // Inside a step, the first of these describes the step and not the allocation.
            if (counts.size() == names.size()) {
                List<Host> hosts = new ArrayList<>();
                for (int i = 0; i < names.size(); i++) {
                    hosts.add(Host.of(Host.checked("host name", names.get(i), "._-"), counts.get(i)));
                }
                return hosts;
            }
        }
        throw new LaunchError("SLURM_TASKS_PER_NODE is \"" + environment.getOrDefault("SLURM_TASKS_PER_NODE", "")
                + "\", which does not fit the " + names.size() + " nodes of " + slurmNodes(environment));
    }

    /** "2(x3),1" is 2, 2, 2, 1. */
    private static List<Integer> expandCounts(String variable, String list) {
        List<Integer> counts = new ArrayList<>();
        for (String item : list.isEmpty() ? new String[0] : list.split(",")) {
            int open = item.endsWith(")") ? item.indexOf("(x") : -1;
            int times = open < 0 ? 1 : Host.count(variable, item.substring(open + 2, item.length() - 1), 1);
            if (counts.size() + times > MOST_HOSTS) {
                throw new LaunchError(variable + " names more than " + MOST_HOSTS + " hosts");
            }
            counts.addAll(
                    Collections.nCopies(times, Host.count(variable, open < 0 ? item : item.substring(0, open), 0)));
        }
        return counts;
    }

    /** "n[01-03,07],gpu5" keeps its zeros, and several brackets in one name multiply. */
    static List<String> expandNames(String list) {
        List<String> names = new ArrayList<>();
        List<String> stems = List.of("");
        for (int i = 0; i < list.length(); ) {
            int end = i;
            while (end < list.length() && list.charAt(end) != ',' && list.charAt(end) != '[') {
                end++;
            }
            if (end > i) {
                stems = product(list, stems, List.of(list.substring(i, end)));
            } else if (list.charAt(i) == '[') {
                end = list.indexOf(']', i) + 1;
                if (end == 0) {
                    throw badList(list);
                }
                stems = product(list, stems, numbers(list, list.substring(i + 1, end - 1)));
            } else {
                names.addAll(stems);
                stems = List.of("");
                end++;
            }
            if (names.size() > MOST_HOSTS) {
                throw badList(list);
            }
            i = end;
        }
        names.addAll(stems);
        return names;
    }

    private static List<String> numbers(String list, String ranges) {
        List<String> numbers = new ArrayList<>();
        for (String range : ranges.split(",", -1)) {
            int dash = range.indexOf('-');
            String low = dash < 0 ? range : range.substring(0, dash);
            int first = Words.natural(low);
            int last = Words.natural(range.substring(dash + 1));
            if (first < 0 || last < first || numbers.size() + last - first > MOST_HOSTS || low.length() > 20) {
                throw badList(list);
            }
            for (int number = first; number <= last; number++) {
                String digits = Integer.toString(number);
                numbers.add("0".repeat(Math.max(0, low.length() - digits.length())) + digits);
            }
        }
        return numbers;
    }

    private static List<String> product(String list, List<String> stems, List<String> endings) {
        if ((long) stems.size() * endings.size() > MOST_HOSTS
                || stems.get(0).length() + endings.get(0).length() > 255) {
            throw badList(list);
        }
        List<String> longer = new ArrayList<>();
        for (String stem : stems) {
            for (String ending : endings) {
                longer.add(stem + ending);
            }
        }
        return longer;
    }

    private static LaunchError badList(String list) {
        return new LaunchError("SLURM_JOB_NODELIST is \"" + list + "\", which is not a list of nodes");
    }
}
