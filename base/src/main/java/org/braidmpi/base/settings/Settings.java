package org.braidmpi.base.settings;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** The values that a user gave. Reading one parses it, so read it once, when a part opens. */
public final class Settings {
    /** The launcher hands settings to its ranks in variables with this prefix. */
    public static final String VARIABLE_PREFIX = "BRAID_MCA_";

    public static final String OPEN_MPI_VARIABLE_PREFIX = "OMPI_MCA_";
    public static final String PROPERTY_PREFIX = "braid.mca.";
    /** Given if the setting btl comes from Open MPI's variable or file, and so may not be meant for Braid. */
    public static final String BTL_IS_INHERITED = "btl_is_inherited";

    public static final Settings DEFAULTS = new Settings(Map.of());

    private final Map<String, String> given;

    private Settings(Map<String, String> given) {
        this.given = given;
    }

    public static Settings of(Map<String, String> given) {
        return new Settings(Map.copyOf(given));
    }

    /** System properties win over Braid's variables, and those over Open MPI's. */
    public static Settings ofThisProcess() {
        Map<String, String> given = new HashMap<>();

        collect(System.getenv(), VARIABLE_PREFIX, given);
        collect(System.getProperties(), PROPERTY_PREFIX, given);
        Map<String, String> inherited = new HashMap<>();
        collect(System.getenv(), OPEN_MPI_VARIABLE_PREFIX, inherited);
        if (inherited.containsKey("btl") && !given.containsKey("btl")) {
            given.put(BTL_IS_INHERITED, "true");
        }
        inherited.putAll(given);
        return new Settings(inherited);
    }

    public <T> T get(Setting<T> setting) {
        return setting.parse(
                given.getOrDefault(setting.name(), setting.defaultText()).strip());
    }

    public boolean isGiven(Setting<?> setting) {
        return given.containsKey(setting.name());
    }

    public boolean isBtlInherited() {
        return given.containsKey(BTL_IS_INHERITED);
    }

    public Map<String, String> given() {
        return Collections.unmodifiableMap(given);
    }

    public Settings with(String name, Object value) {
        Map<String, String> changed = new HashMap<>(given);
        changed.put(name, value.toString());
        return new Settings(changed);
    }

    private static void collect(Map<?, ?> source, String prefix, Map<String, String> into) {
        for (Map.Entry<?, ?> entry : source.entrySet()) {
            if (entry.getKey() instanceof String key && key.startsWith(prefix)) {
                into.put(key.substring(prefix.length()), String.valueOf(entry.getValue()));
            }
        }
    }
}
