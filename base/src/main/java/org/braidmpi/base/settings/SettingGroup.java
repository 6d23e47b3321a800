package org.braidmpi.base.settings;

import java.util.List;

/** The settings of one part of Braid. Groups are found by {@link ServiceLoader}, and only to list or check them. */
public interface SettingGroup {
    List<Setting<?>> settings();

    /** What mpirun should warn of in a combination of settings, each of which is valid. */
    default List<String> warnings(Settings given) {
        return List.of();
    }

    /** For {@code braid info}: lines that say what this part finds on this host. */
    default List<String> findings(Settings given) {
        return List.of();
    }
}
