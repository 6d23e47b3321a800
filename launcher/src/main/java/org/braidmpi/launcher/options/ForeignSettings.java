package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;

/**
 * What Open MPI's settings and Hydra's variables mean here. Each is honoured under Braid's name for it, is on the list
 * of those that cannot matter, or gets a warning.
 */
final class ForeignSettings {
    /** Settings that Open MPI's own mpirun takes in place of an option. */
    private static final Map<String, String> OPTIONS = pairs("""
        rmaps_base_mapping_policy --map-by                  rmaps_default_mapping_policy --map-by
        rmaps_base_ranking_policy --rank-by                 rmaps_default_ranking_policy --rank-by
        hwloc_base_binding_policy --bind-to                 hwloc_default_binding_policy --bind-to
        hwloc_base_cpu_set --cpu-set                        hwloc_base_cpu_list --cpu-set
        hwloc_base_report_bindings --report-bindings        hwloc_base_use_hwthreads_as_cpus --use-hwthread-cpus
        rmaps_base_oversubscribe --oversubscribe            rmaps_base_no_oversubscribe --nooversubscribe
        rmaps_base_no_schedule_local --nolocal              rmaps_base_bynode --bynode
        rmaps_base_byslot --byslot                          rmaps_ppr_pernode --pernode
        rmaps_ppr_n_pernode -N                              rmaps_ppr_n_persocket --npersocket
        rmaps_base_cpus_per_proc --cpus-per-proc            rmaps_base_cpus_per_rank --cpus-per-proc
        rmaps_rank_file_path --rankfile                     orte_rankfile --rankfile
        rmaps_base_display_map --display-map                orte_display_alloc --display-allocation
        orte_tag_output --tag-output                        orte_timestamp_output --timestamp-output
        orte_output_filename --output-filename              orte_execute_quiet --quiet
        orte_do_not_launch --do-not-launch
        iof_base_redirect_app_stderr_to_stdout --merge-stderr-to-stdout
        """);

    private static final Map<String, String> OTHER_NAMES = pairs("""
        orte_rsh_agent plm_rsh_agent                        plm_ssh_agent plm_rsh_agent
        plm_ssh_args plm_rsh_args                           odls_base_sigkill_timeout plm_term_timeout
        prte_default_hostfile orte_default_hostfile         prte_set_default_slots orte_set_default_slots
        prte_allowed_exit_without_sync orte_allowed_exit_without_sync
        """);

    /** Hydra's variables, each with the option that it stands for. */
    private static final Map<String, String> HYDRA_VARIABLES = pairs("""
        HYDRA_HOST_FILE -f                                  I_MPI_HYDRA_HOST_FILE -f
        HYDRA_IFACE -iface                                  I_MPI_HYDRA_IFACE -iface
        HYDRA_LAUNCHER_EXEC -launcher-exec                  I_MPI_HYDRA_BOOTSTRAP_EXEC -launcher-exec
        HYDRA_LAUNCHER -launcher                            HYDRA_BOOTSTRAP -launcher
        I_MPI_HYDRA_BOOTSTRAP -launcher                     I_MPI_PERHOST -ppn
        HYDRA_LAUNCH_EXTRA_ARGS -launcher-exec-args         HYDRA_LAUNCHER_EXTRA_ARGS -launcher-exec-args
        I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS -launcher-exec-args
        """);

    /** These choose among, quieten or work round parts of Open MPI that Braid does not have. */
    private static final List<String> HARMLESS = Words.split("""
        pml mtl osc coll io fs routed ess pmix psec gds oob rml
        coll_hcoll_enable coll_ucc_enable coll_fca_enable opal_cuda_support opal_warn_on_missing_libcuda
        opal_common_ucx_opal_mem_hooks mpi_cuda_support mpi_warn_on_fork mpi_leave_pinned
        btl_base_warn_component_unused mca_base_component_show_load_errors orte_base_help_aggregate
        btl_sm_single_copy_mechanism smsc btl_openib_allow_ib
        btl_openib_warn_default_gid_prefix btl_openib_warn_no_device_params_found btl_openib_warn_nonexistent_if
        orte_keep_fqdn_hostnames prte_keep_fqdn_hostnames plm_rsh_no_tree_spawn plm_ssh_no_tree_spawn
        """);

    private ForeignSettings() {}

    /** Braid's name for a setting. */
    static String ownName(String name) {
        return OTHER_NAMES.getOrDefault(name, name.replace("btl_vader_", "btl_sm_"));
    }

    static boolean isHarmless(String name) {
        return HARMLESS.contains(name) || name.equals(Settings.BTL_IS_INHERITED);
    }

    /** Moves the settings that stand for options to {@code options}, where those of the command line win. */
    static void moveToOptions(Map<String, String> settings, Options options) {
        for (Map.Entry<String, String> entry : OPTIONS.entrySet()) {
            String value = settings.remove(entry.getKey());
            Option option = Objects.requireNonNull(Option.named(entry.getValue()));
            if (value == null || value.isBlank() || isOverridden(option, options)) {
                continue;
            }
            String source = "the setting " + entry.getKey();
            if (option.operandCount() > 0) {
                options.addDefault(new Options.Given(option, source, List.of(value.strip())));
            } else if (isOn(entry.getKey(), value)) {
                options.addDefault(new Options.Given(option, source, List.of()));
            }
        }
    }

    /** Adds to {@code implied} what Hydra's variables stand for, and returns warnings for those that stand for none. */
    static List<String> addHydraOptions(Map<String, String> environment, Options typed, Options implied) {
        List<String> warnings = new ArrayList<>();
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String name = variable.getKey();
            String value = variable.getValue().strip();
            if (value.isEmpty()
                    || !(name.startsWith("HYDRA_")
                            || name.startsWith("I_MPI_HYDRA_")
                            || name.equals("I_MPI_PERHOST"))) {
                continue;
            }
            Option option = Option.named(HYDRA_VARIABLES.getOrDefault(name, "-"));
            if (option == null
                    || (option == Option.LAUNCHER
                            && !List.of("ssh", "rsh", "slurm", "fork").contains(value))
                    || (option == Option.HYDRA_PER_HOST && Words.natural(value) < 1)) {
                warnings.add(
                        "the variable " + name + " is \"" + value + "\", which means nothing to Braid and is ignored");
            } else if (!isOverridden(option, typed) && !value.equals("slurm") && !value.equals("--external-launcher")) {
                // Slurm exports those two values for Hydra's sake. Braid finds Slurm by itself.
                implied.add(new Options.Given(option, "the variable " + name, List.of(value)));
            }
        }
        return warnings;
    }

    /** Whether the command line has settled the matter with another option. */
    private static boolean isOverridden(Option option, Options options) {
        List<Option> placing = List.of(
                Option.MAP_BY,
                Option.BY_NODE,
                Option.BY_SLOT,
                Option.PER_HOST,
                Option.ONE_PER_HOST,
                Option.PER_SOCKET,
                Option.HYDRA_PER_HOST,
                Option.RANK_FILE);
        for (Options.Given use : options.all()) {
            boolean typed = use.spelling().startsWith("-");
            if (typed && placing.contains(option) && placing.contains(use.option())) {
                return true;
            }
        }
        return option == Option.NO_OVERSUBSCRIBE && options.has(Option.OVERSUBSCRIBE);
    }

    private static boolean isOn(String name, String value) {
        try {
            return Setting.flag(name, false, "").parse(value.strip());
        } catch (MpiError e) {
            throw new LaunchError(e.getMessage());
        }
    }

    private static Map<String, String> pairs(String table) {
        List<String> words = Words.split(table);
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            pairs.put(words.get(i), words.get(i + 1));
        }
        return pairs;
    }
}
