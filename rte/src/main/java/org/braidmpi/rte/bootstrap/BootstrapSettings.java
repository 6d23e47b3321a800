package org.braidmpi.rte.bootstrap;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** How a rank joins its job and leaves it. */
public final class BootstrapSettings implements SettingGroup {
    static final Setting<Boolean> SINGLETON = Setting.flag(
            "bootstrap_singleton", false, "Makes the process a job of one rank, whichever launcher started it.");
    public static final Setting<Boolean> FINALIZE_IS_OPTIONAL = Setting.flag(
            "orte_allowed_exit_without_sync",
            false,
            "Whether a job under mpirun succeeds when ranks exit with 0 and no Finalize. It is true in the MPJ"
                    + " dialect.");
    public static final Setting<Boolean> FAULT_TOLERANCE = Setting.flag(
            "mpi_ft_enable", false, "Whether the job goes on when a rank dies. It is what mpirun --with-ft ulfm sets.");

    static final Setting<Integer> PMI_TIMEOUT = Setting.integer(
            "bootstrap_pmi_timeout",
            300,
            1,
            1_000_000,
            "Under a launcher other than Braid's, the seconds that Init waits for the other ranks,"
                    + " one of which may have died.");

    static final Setting<String> PMIX_LIBRARY =
            Setting.text("bootstrap_pmix_library", "", "The file of libpmix, if Braid does not find it by itself.");
    public static final Setting<Integer> FINALIZE_TIMEOUT = Setting.integer(
            "mpi_finalize_timeout",
            30,
            1,
            Integer.MAX_VALUE,
            "Once all ranks are in Finalize, the seconds that each step of closing the transports may take.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(SINGLETON, FINALIZE_IS_OPTIONAL, FINALIZE_TIMEOUT, FAULT_TOLERANCE, PMI_TIMEOUT, PMIX_LIBRARY);
    }
}
