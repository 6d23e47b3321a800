package org.braidmpi.launcher.options;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The options of mpirun, in the order of its help. To add one, add a line here and ask {@link Options} for it; one
 * that only turns a setting on needs nothing but its line. Every name is accepted with one dash or two.
 */
public enum Option {
    RANKS("-n -np -c", "N", "Start N ranks. Without it, one for each slot."),
    MCA("--mca --gmca --prtemca --pmixmca", "NAME VALUE", "Give a setting. `braid info` lists them."),
    TUNE("--tune --mca-file -am", "FILE", "Read settings from a file."),
    EXPORT("-x", "NAME[=VALUE]", "Give the ranks a variable; after a colon, only those of that program."),
    WDIR("-wdir -wd", "FOLDER", "Run the ranks in this folder."),
    TIMEOUT("--timeout", "SECONDS", "After this time, show where each rank is and end the job with status 110."),
    STACKS_AT_TIMEOUT("--get-stack-traces --report-state-on-timeout", "", "Accepted; --timeout always shows both."),
    APP_FILE("--app -configfile", "FILE", "Read the programs from a file, one a line with its options."),

    HOST("-H --host", "A,B:4", "Run on these hosts; :4 gives four slots."),
    HOST_FILE("--hostfile --machinefile --default-hostfile", "FILE", "Read the hosts from a file."),
    RANK_FILE("-rf --rankfile", "FILE", "Place and bind each rank as a line `rank 0=HOST slot=0-1` says."),
    PER_HOST("-N --npernode", "K", "Put K ranks on each host."),
    ONE_PER_HOST("--pernode", "", "Put one rank on each host."),
    PER_SOCKET("--npersocket", "K", "Put K ranks on each socket."),
    MAP_BY("--map-by", "POLICY", "Place ranks by slot, node, seq, ppr:K:node, core, socket or numa."),
    BY_NODE("--bynode", "", "The same as --map-by node."),
    BY_SLOT("--byslot", "", "The same as --map-by slot."),
    RANK_BY("--rank-by", "POLICY", "Number the placed ranks by slot or by node."),
    NO_LOCAL("--nolocal", "", "Put no rank on this host."),
    OVERSUBSCRIBE("--oversubscribe", "", "Allow more ranks than slots, as is the default."),
    NO_OVERSUBSCRIBE("--nooversubscribe", "", "Refuse more ranks than slots."),
    BIND_TO("--bind-to", "LEVEL", "Bind each rank to a hwthread, core, l2cache, l3cache, socket or numa; or none."),
    CPUS_PER_RANK("--cpus-per-proc --cpus-per-rank", "K", "Bind each rank to K cores, as --map-by slot:PE=K does."),
    CPU_SET("--cpu-set --cpu-list", "LIST", "Use only these processors, as in 0-3,8."),
    HWTHREADS("--use-hwthread-cpus", "", "Treat each hardware thread as a core when binding."),
    PRELOAD_FILES("--preload-files", "A,B", "Copy files to the ranks' working folder on every host."),
    PRELOAD_BINARY("--preload-binary -s", "", "Ship Braid and the program or class path to the other hosts."),
    PREFIX("--prefix", "FOLDER", "Where Braid is installed on the other hosts."),

    STDIN("--stdin", "RANK", "Who reads standard input: a rank (0 by default), all or none."),
    TAG_OUTPUT("--tag-output", "", "Start each line with [1,RANK]<stdout>: or <stderr>:."),
    TIMESTAMP_OUTPUT("--timestamp-output", "", "Start each line with the time."),
    MERGE_STDERR("--merge-stderr-to-stdout", "", "Send each rank's standard error to standard output."),
    OUTPUT_FILENAME("--output-filename", "FOLDER", "Also write FOLDER/1/rank.N/stdout and stderr; :nocopy, only."),
    DISPLAY("--display", "A,B", "Print any of map, allocation and bindings."),
    DISPLAY_MAP("--display-map", "", "Print where each rank runs."),
    DISPLAY_ALLOCATION("--display-allocation", "", "Print the hosts and their slots."),
    REPORT_BINDINGS("--report-bindings", "", "Print the processors of each rank."),
    REPORT_TRANSPORTS("--report-transports", "", "Print which transports the ranks use.", "btl_base_report"),
    WITH_FT("--with-ft", "ulfm", "Go on when a rank dies, and let the program recover.", "mpi_ft_enable"),
    HYDRA_FT("-disable-auto-cleanup", "", "The same as --with-ft ulfm.", "mpi_ft_enable"),
    CHECK("--check", "", "Look for what works only by luck, at a cost in speed.", "mpi_check"),
    STATS("--stats", "", "Print the calls, bytes and times of each operation, and who waited for whom.", "mpi_stats"),
    TRACE("--trace", "FILE", "Write a timeline of all ranks, for Perfetto.", "mpi_trace"),
    DEBUG_RANK("--debug-rank", "RANK", "Make this rank wait for a debugger on a loopback port.", "jvm_debug_rank"),
    DO_NOT_LAUNCH("--do-not-launch", "", "Print where each rank would run, and start nothing."),

    HYDRA_FILE("-f", "FILE", "Hydra's host file, in which a bare name has one slot."),
    HYDRA_HOSTS("-hosts", "A:2,B", "Hydra's host list."),
    HYDRA_PER_HOST("-ppn", "K", "Deal the ranks to the hosts K at a time."),
    GLOBAL_ENV("-genv", "NAME VALUE", "Give all ranks a variable."),
    ENV("-env", "NAME VALUE", "Give the ranks of one program a variable."),
    ENV_LIST("-genvlist -envlist", "A,B", "Send these variables to the other hosts."),
    ENV_ALL("-genvall -envall", "", "Send all variables to the other hosts, as -f and -hosts do."),
    ENV_NONE("-genvnone -envnone", "", "Send only named variables to the other hosts."),
    PREPEND_RANK("-l -prepend-rank", "", "Start each line with [RANK]."),
    OUTPUT_PATTERN("-outfile-pattern", "FILE", "Send standard output to this file; %r is the rank and %h its host."),
    ERROR_PATTERN("-errfile-pattern", "FILE", "The same for standard error."),
    INTERFACE("-iface", "NAME", "Use this network interface.", "btl_tcp_if_include"),
    LAUNCHER("-launcher -bootstrap", "KIND", "Start agents by ssh, slurm or fork.", "plm"),
    LAUNCHER_EXEC("-launcher-exec -bootstrap-exec", "PROGRAM", "Use this in place of ssh.", "plm_rsh_agent"),

    LAUNCHER_ARGS("-launcher-exec-args -bootstrap-exec-args", "WORDS", "Give ssh these arguments.", "plm_rsh_args"),
    ALLOW_ROOT("--allow-run-as-root", "", "Accepted; root needs no flag."),
    QUIET("-q --quiet", "", "Print no warnings."),
    VERBOSE("-v --verbose", "", "Print the command of each rank."),
    VERSION("-V --version", "", "Print the version."),
    HELP("-h --help", "", "Print this help.");

    @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
    private final List<String> names;

    private final String operands;
    private final String help;
    private final String setting;

    Option(String names, String operands, String help) {
        this(names, operands, help, "");
    }

    Option(String names, String operands, String help, String setting) {
        this.names = List.of(names.split(" "));
        this.operands = operands;
        this.help = help;
        this.setting = setting;
    }

    public List<String> names() {
        return names;
    }

    public String operands() {
        return operands;
    }

    public String help() {
        return help;
    }

    /** The setting that the option gives its operand to, or "true"; empty if there is none. */
    String setting() {
        return setting;
    }

    int operandCount() {
        return operands.isEmpty() ? 0 : operands.split(" ").length;
    }

    /** Whether the option belongs to one program of several that are joined by a colon. */
    boolean perProgram() {
        return this == RANKS || this == WDIR || this == HOST || this == HOST_FILE || this == ENV || isInherited();
    }

    /** Whether a program's own option is also the job's, if it stands before the first program. */
    boolean isInherited() {
        return this == EXPORT || this == PER_HOST;
    }

    /** Whether every use counts, and not only the last. */
    boolean addsUp() {
        return List.of(MCA, TUNE, PRELOAD_FILES, DISPLAY, GLOBAL_ENV, ENV_LIST).contains(this);
    }

    static @Nullable Option named(String word) {
        String bare = withoutDashes(word);
        for (Option option : values()) {
            for (String name : option.names) {
                if (withoutDashes(name).equals(bare)) {
                    return option;
                }
            }
        }
        return null;
    }

    public static String usage() {
        StringBuilder text = new StringBuilder("""
            Usage: mpirun [options] PROGRAM [arguments] [: [options] PROGRAM [arguments]]...

            PROGRAM is `java [options] Main`, `java -jar app.jar`, a source file such as
            Pi.java, or any other program. Braid is added to a Java program's class path.

            """);
        for (Option option : values()) {
            text.append(("  " + String.join(", ", option.names) + " " + option.operands).stripTrailing());
            text.append("\n      ").append(option.help).append('\n');
        }
        return text.toString();
    }

    private static String withoutDashes(String word) {
        return word.substring(word.startsWith("--") ? 2 : 1);
    }
}
