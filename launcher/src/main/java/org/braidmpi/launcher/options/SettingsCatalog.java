package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** Every setting that some part of Braid declares. */
public final class SettingsCatalog {
    /** A name with more typing mistakes than this is taken for another library's. */
    private static final int MOST_MISTAKES = 3;

    private final Map<String, Setting<?>> declared = new TreeMap<>();

    private final List<SettingGroup> groups = new ArrayList<>();

    public SettingsCatalog(Iterable<SettingGroup> found) {
        for (SettingGroup group : found) {
            groups.add(group);
            for (Setting<?> setting : group.settings()) {
                declared.put(setting.name(), setting);
            }
        }
    }

    public static SettingsCatalog load() {
        return new SettingsCatalog(ServiceLoader.load(SettingGroup.class));
    }

    public List<SettingGroup> groups() {
        return groups;
    }

    /** In the order of their names. */
    public Collection<Setting<?>> all() {
        return declared.values();
    }

    /** Throws for a bad value, and returns a warning for each name that is neither declared nor harmless. */
    List<String> check(Map<String, String> given) {
        List<String> warnings = new ArrayList<>();
        for (Map.Entry<String, String> entry : given.entrySet()) {
            String name = entry.getKey();
            Setting<?> setting = declared.get(name);
            if (setting != null) {
                try {
                    setting.parse(entry.getValue().strip());
                } catch (MpiError e) {
                    throw new LaunchError(e.getMessage());
                }
            } else if (!ForeignSettings.isHarmless(name)) {
                String nearest = Words.nearest(name, declared.keySet());
                warnings.add("there is no setting " + name + ", so it is ignored. "
                        + (Words.mistakes(name, nearest) <= MOST_MISTAKES
                                ? "Did you mean " + nearest + "?"
                                : "`braid info` lists Braid's."));
            }
        }
        return warnings;
    }
}
