package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** Every setting that some part of Braid declares. */
public final class SettingsCatalog {
    /** Open MPI's frameworks and projects. A name that starts with one of these means nothing here, unless declared. */
    private static final List<String> FOREIGN_FAMILIES = Words.split("""
        accelerator bml btl_base btl_ofi btl_openib btl_portals4 btl_self btl_smcuda btl_uct btl_ugni btl_usnic
        btl_vader coll common ess fbtl fcoll fs gds grpcomm hook hwloc io iof mca memory mpi mpool mtl odls ofi
        ompi oob op opal orte osc oshmem part patcher plm pmix pml prte psec ptl ras rcache rmaps rml routed rtc
        schizo sharedfp shmem smsc spml state threads topo
        """);

    /** Open MPI's names in the families that Braid has made its own. */
    private static final List<String> FOREIGN_NAMES = Words.split("""
        bandwidth latency exclusivity flags eager_limit rndv_eager_limit max_send_size rdma_pipeline_send_length
        rdma_pipeline_frag_size min_rdma_pipeline_size free_list_num free_list_max free_list_inc endpoint_cache
        use_nagle progress_thread disable_family warn_all_unfound_interfaces put_limit get_limit links sndbuf
        rcvbuf port_min_v6 port_range_v6 single_copy_mechanism segment_size max_inline_send fbox_threshold
        fbox_max fbox_size backing_directory use_knem use_cma
        """);

    private final Map<String, Setting<?>> declared = new TreeMap<>();

    public SettingsCatalog(Iterable<SettingGroup> groups) {
        for (SettingGroup group : groups) {
            for (Setting<?> setting : group.settings()) {
                declared.put(setting.name(), setting);
            }
        }
    }

    public static SettingsCatalog load() {
        return new SettingsCatalog(ServiceLoader.load(SettingGroup.class));
    }

    /** In the order of their names. */
    public Collection<Setting<?>> all() {
        return declared.values();
    }

    /**
     * Throws for a bad value, adds Braid's names for Open MPI's "vader" ones, and returns warnings for mistyped names.
     */
    List<String> check(Map<String, String> given) {
        List<String> warnings = new ArrayList<>();
        for (Map.Entry<String, String> entry : new LinkedHashMap<>(given).entrySet()) {
            String name = entry.getKey();
            Setting<?> setting = declared.get(name.replace("btl_vader_", "btl_sm_"));
            if (setting != null) {
                try {
                    setting.parse(entry.getValue().strip());
                } catch (MpiError e) {
                    throw new LaunchError(e.getMessage());
                }
                given.putIfAbsent(setting.name(), entry.getValue());
                continue;
            }
            String nearest = Words.nearest(name, declared.keySet());
            if (!isOpenMpis(name, Words.mistakes(name, nearest) <= 2)) {
                warnings.add("there is no setting " + name + ", so it is ignored. Did you mean " + nearest + "?");
            }
        }
        return warnings;
    }

    private static boolean isOpenMpis(String name, boolean nearlyOurs) {
        for (String family : List.of("btl_tcp_", "btl_sm_", "btl_vader_")) {
            if (name.startsWith(family) && FOREIGN_NAMES.contains(name.substring(family.length()))) {
                return true;
            }
        }
        for (String family : FOREIGN_FAMILIES) {
            if (name.equals(family) || (name.startsWith(family + "_") && !nearlyOurs)) {
                return true;
            }
        }
        return false;
    }
}
