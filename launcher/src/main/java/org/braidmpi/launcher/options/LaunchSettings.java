package org.braidmpi.launcher.options;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The launcher's own settings. */
public final class LaunchSettings implements SettingGroup {
    public static final Setting<String> METHOD = Setting.choice(
            "plm",
            "auto",
            List.of("auto", "ssh", "rsh", "slurm", "tm", "fork"),
            "How mpirun starts its agent on another host. auto is srun inside a Slurm allocation, and ssh elsewhere;"
                    + " fork starts them all on this host. tm, Open MPI's name for PBS, is ssh.");
    public static final Setting<String> RSH_AGENT = Setting.text(
            "plm_rsh_agent", "ssh : rsh", "The remote shell, with any arguments. Of several, the first that exists.");
    public static final Setting<String> RSH_ARGS =
            Setting.text("plm_rsh_args", "", "More arguments for the remote shell.");
    public static final Setting<String> SLURM_ARGS =
            Setting.text("plm_slurm_args", "", "More arguments for the srun that starts an agent.");
    public static final Setting<Integer> START_TIMEOUT = Setting.integer(
            "plm_start_timeout", 60, 1, 86_400, "Seconds that an agent on another host may take to start.");
    public static final Setting<Integer> HOST_TIMEOUT = Setting.integer(
            "plm_host_timeout",
            75,
            0,
            86_400,
            "Seconds of silence between mpirun and an agent after which each ends the job. 0 is for ever.");
    public static final Setting<Boolean> SPARE_PATH = Setting.flag(
            "plm_spare_path",
            true,
            "Whether mpirun and each agent on another host also connect by TCP, in case ssh or its network fails.");

    public static final Setting<Integer> TERM_TIMEOUT = Setting.integer(
            "plm_term_timeout",
            30,
            0,
            86_400,
            "Seconds that the ranks' shutdown hooks may take after mpirun got SIGTERM. A second signal ends them.");
    public static final Setting<String> DEFAULT_HOST_FILE = Setting.text(
            "orte_default_hostfile", "", "The host file for a job that names no hosts and runs in no allocation.");
    public static final Setting<String> DEFAULT_SLOTS = Setting.text(
            "orte_set_default_slots", "cores", "The slots of a host that is listed with none: a number, or cores.");
    public static final Setting<Boolean> TUNE_JVM =
            Setting.flag("jvm_tuning", true, "Whether mpirun chooses a rank's collector, heap size and JVM threads.");
    public static final Setting<Boolean> ARCHIVE = Setting.flag(
            "jvm_class_archive", true, "Whether mpirun makes and uses class-data archives, which speed up the start.");
    public static final Setting<String> DEBUG_RANK = Setting.text(
            "jvm_debug_rank",
            "",
            "The ranks that wait for a debugger, with commas. It is what mpirun --debug-rank sets.");
    public static final Setting<Integer> DEBUG_PORT = Setting.integer(
            "jvm_debug_port", 5005, 1, 65_535, "A rank waits for its debugger on the first free port from this one.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                METHOD,
                RSH_AGENT,
                RSH_ARGS,
                SLURM_ARGS,
                START_TIMEOUT,
                HOST_TIMEOUT,
                SPARE_PATH,
                TERM_TIMEOUT,
                DEFAULT_HOST_FILE,
                DEFAULT_SLOTS,
                TUNE_JVM,
                ARCHIVE,
                DEBUG_RANK,
                DEBUG_PORT);
    }
}
