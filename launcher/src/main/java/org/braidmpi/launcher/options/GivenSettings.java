package org.braidmpi.launcher.options;

import java.io.File;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;

/** Gathers the settings and the variables that a job's ranks get. */
public final class GivenSettings {
    /** Variables that describe one host or one login, and so never travel. */
    private static final List<String> LOCAL_VARIABLES =
            List.of("HOSTNAME", "HOST", "DISPLAY", "PWD", "OLDPWD", "SHLVL", "_", "TMPDIR", "XDG_RUNTIME_DIR");

    private static final String EXPORT_LIST = "mca_base_env_list";

    private final Map<String, String> settings = new LinkedHashMap<>();
    private final Map<String, String> exported = new LinkedHashMap<>();
    private final Map<String, String> environment;
    private final Options options;
    private final Set<String> warnings = new LinkedHashSet<>();

    /**
     * From weakest to strongest: the files in the home folder, --tune files, variables, the command line. Settings and
     * variables that stand for options are added to {@code options}.
     */
    public GivenSettings(Options options, Map<String, String> environment) {
        this.options = options;
        this.environment = environment;
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        for (String folder : List.of(".openmpi", ".braid")) {
            File file = new File(new File(home, folder), "mca-params.conf");
            if (file.canRead()) {
                add(SettingsFile.read(file.getPath()), folder.equals(".openmpi"));
            }
        }
        for (String file : options.items(Option.TUNE)) {
            add(SettingsFile.read(file), false);
        }
        addVariables(environment);
        addExports();
        addVariables(exported);
        addHydraVariables();
        put(fromCommandLine(), false);
        if (!settings.isEmpty()) {
            addExportList();
            ForeignSettings.moveToOptions(settings, options);
            SettingsCatalog catalog = SettingsCatalog.load();
            warnings.addAll(catalog.check(settings));
            for (SettingGroup group : catalog.groups()) {
                warnings.addAll(group.warnings(settings()));
            }
        }
    }

    public Settings settings() {
        return Settings.of(settings);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** What a rank gets beside its agent's environment. On another host, that is a login's and not the user's. */
    public Map<String, String> variables(boolean otherHost) {
        Map<String, String> variables = new LinkedHashMap<>();
        boolean all = options.has(Option.ENV_ALL)
                || (options.hydraStyle() && !options.has(Option.ENV_NONE) && !options.has(Option.ENV_LIST));
        if (otherHost) {
            for (Map.Entry<String, String> variable : environment.entrySet()) {
                String name = variable.getKey();
                boolean local = LOCAL_VARIABLES.contains(name) || name.startsWith("SSH_") || name.startsWith("SLURM");
                // srun must not see these when it starts the agents, but the ranks should.
                boolean ofRanks = name.equals("SLURM_CPUS_PER_TASK")
                        || (name.startsWith("SLURM_GPUS") && !name.equals("SLURM_GPUS_ON_NODE"));
                if ((all && !local)
                        || ofRanks
                        || name.startsWith("OMPI_")
                        || name.startsWith("FI_")
                        || name.equals("CLASSPATH")) {
                    variables.put(name, variable.getValue());
                }
            }
        }
        variables.putAll(exported);
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            variables.put(Settings.VARIABLE_PREFIX + setting.getKey(), setting.getValue());
        }
        return variables;
    }

    /** What the -x and -env of one program give its ranks. */
    public Map<String, String> variablesOf(Options program) {
        Map<String, String> variables = new LinkedHashMap<>();
        for (Options.Given use : program.all(Option.EXPORT)) {
            export(use.value(), variables);
        }
        for (Options.Given use : program.all(Option.ENV)) {
            variables.put(
                    variableName(use.spelling(), use.value()), use.operands().get(1));
        }
        return variables;
    }

    /** Checks a variable's name, which came with the option {@code source}. */
    private static String variableName(String source, String name) {
        if (name.isEmpty() || name.indexOf('=') >= 0) {
            throw new LaunchError(source + " needs the name of a variable, but got \"" + name + "\"");
        }
        return name;
    }

    static String normalName(String spelling) {
        return ForeignSettings.ownName(spelling.strip().toLowerCase(Locale.ROOT));
    }

    static boolean isName(String name) {
        for (int i = 0; i < name.length(); i++) {
            char letter = name.charAt(i);
            if (letter > 'z' || (letter != '_' && letter != '-' && !Character.isLetterOrDigit(letter))) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= 200;
    }

    private void put(Map<String, String> more, boolean ofOpenMpi) {
        settings.putAll(more);
        if (more.containsKey("btl") && ofOpenMpi) {
            settings.put(Settings.BTL_IS_INHERITED, "true");
        } else if (more.containsKey("btl")) {
            settings.remove(Settings.BTL_IS_INHERITED);
        }
    }

    private void add(SettingsFile file, boolean ofOpenMpi) {
        put(file.settings(), ofOpenMpi);
        for (String export : file.exports()) {
            export(export, exported);
        }
    }

    private void addVariables(Map<String, String> variables) {
        for (String prefix : List.of(Settings.OPEN_MPI_VARIABLE_PREFIX, Settings.VARIABLE_PREFIX)) {
            for (Map.Entry<String, String> variable : variables.entrySet()) {
                if (variable.getKey().startsWith(prefix)) {
                    put(
                            Map.of(normalName(variable.getKey().substring(prefix.length())), variable.getValue()),
                            prefix.equals(Settings.OPEN_MPI_VARIABLE_PREFIX));
                }
            }
        }
    }

    private void addHydraVariables() {
        for (String name : environment.keySet()) {
            if (name.startsWith("HYDRA_") || name.startsWith("I_MPI_")) {
                Options implied = new Options();
                warnings.addAll(ForeignSettings.addHydraOptions(environment, options, implied));
                for (Options.Given use : implied.all()) {
                    if (use.option().setting().isEmpty()) {
                        options.addDefault(use);
                    } else {
                        settings.putIfAbsent(use.option().setting(), use.value());
                    }
                }
                return;
            }
        }
    }

    /** Open MPI's form of -x for a settings file. A variable that -x names too keeps that value. */
    private void addExportList() {
        String list = settings.remove(EXPORT_LIST);
        String delimiter = Objects.requireNonNullElse(settings.remove(EXPORT_LIST + "_delimiter"), ";");
        Map<String, String> listed = new LinkedHashMap<>();
        for (String item : list == null ? new String[0] : list.split(Pattern.quote(delimiter))) {
            if (!item.isBlank()) {
                export(item.strip(), listed);
            }
        }
        listed.putAll(exported);
        exported.putAll(listed);
    }

    private void addExports() {
        for (Options.Given use : options.all(Option.EXPORT)) {
            export(use.value(), exported);
        }
        for (String name : options.items(Option.ENV_LIST)) {
            export(name, exported);
        }
        for (Options.Given use : options.all(Option.GLOBAL_ENV)) {
            exported.put(
                    variableName(use.spelling(), use.value()), use.operands().get(1));
        }
    }

    /** NAME=VALUE, NAME, or PREFIX* for every variable that starts so. */
    private void export(String text, Map<String, String> into) {
        int equals = text.indexOf('=');
        if (equals >= 0) {
            into.put(variableName("-x", text.substring(0, equals)), text.substring(equals + 1));
            return;
        }
        boolean found = false;
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String name = variable.getKey();
            if (text.endsWith("*") ? name.startsWith(text.substring(0, text.length() - 1)) : name.equals(text)) {
                into.put(name, variable.getValue());
                found = true;
            }
        }
        if (!found) {
            warnings.add("the variable " + variableName("-x", text) + " is not set, so the ranks do not get it");
        }
    }

    private Map<String, String> fromCommandLine() {
        Map<String, String> given = new LinkedHashMap<>();
        for (Option option : Option.values()) {
            if (!option.setting().isEmpty() && options.has(option)) {
                given.put(option.setting(), option.operandCount() == 0 ? "true" : options.text(option, ""));
            }
        }
        for (Options.Given use : options.all(Option.WITH_FT)) {
            String kind = use.value().toLowerCase(Locale.ROOT);
            boolean on = List.of("ulfm", "mpi", "yes", "true", "1").contains(kind);
            if (!on && !List.of("no", "false", "0").contains(kind)) {
                throw use.invalid("ulfm or no");
            }
            given.put(Option.WITH_FT.setting(), Boolean.toString(on));
        }
        for (Options.Given use : options.all(Option.MCA)) {
            String name = normalName(use.value());
            if (!isName(name)) {
                throw use.invalid("the name of a setting");
            }
            String value = use.operands().get(1);
            String earlier = given.put(name, value);
            if (earlier != null && !earlier.equals(value)) {
                throw new LaunchError("the setting " + name + " is given twice, as \"" + earlier + "\" and \"" + value
                        + "\". Join the values of a list with commas.");
            }
        }
        return given;
    }
}
