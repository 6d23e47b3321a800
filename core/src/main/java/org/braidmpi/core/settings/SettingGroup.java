package org.braidmpi.core.settings;

import java.util.List;

/** The settings of one part of Braid. Groups are found by {@link ServiceLoader}, and only to list or check them. */
public interface SettingGroup {
    List<Setting<?>> settings();
}
