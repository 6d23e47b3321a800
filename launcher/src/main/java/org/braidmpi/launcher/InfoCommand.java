package org.braidmpi.launcher;

import java.util.List;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.GivenSettings;
import org.braidmpi.launcher.options.SettingsCatalog;

/** {@code braid info}: the transports of this host, and every setting. */
public final class InfoCommand implements Subcommand {
    private static final int WIDTH = 80;
    private static final String INDENT = "      ";

    @Override
    public String name() {
        return "info";
    }

    @Override
    public String summary() {
        return "List this host's transports and every setting.";
    }

    @Override
    public int run(List<String> arguments) {
        if (arguments.equals(List.of("--markdown"))) {
            System.out.print(markdown());
            return 0;
        }
        if (arguments.contains("--help")) {
            System.out.println("Usage: braid info [--mca NAME VALUE]... [--tune FILE] | --markdown\n" + summary());
            return 0;
        }
        GivenSettings given =
                new GivenSettings(CommandLine.parseOptions("braid info", arguments), Installation.userEnvironment());
        given.warnings().forEach(warning -> Warnings.print("warning: " + warning));
        System.out.printf(
                "Braid %s on Java %s, host %s with %d processors%n%nTransports%n",
                Installation.version(),
                Runtime.version(),
                ThisHost.name(),
                Runtime.getRuntime().availableProcessors());
        for (SettingGroup group : SettingsCatalog.load().groups()) {
            group.findings(given.settings()).forEach(line -> System.out.println("  " + line));
        }
        System.out.println("\nSettings");
        for (Setting<?> setting : SettingsCatalog.load().all()) {
            String value = given.settings().given().get(setting.name());
            String origin = value == null ? "" : "; the default is " + shown(setting.defaultText());
            System.out.printf(
                    "  %s = %s  (%s%s)%n",
                    setting.name(), shown(value == null ? setting.defaultText() : value), setting.type(), origin);
            printWrapped(setting.help());
        }
        return 0;
    }

    private static String shown(String value) {
        return value.isEmpty() ? "\"\"" : value;
    }

    private static void printWrapped(String text) {
        StringBuilder line = new StringBuilder();
        for (String word : text.split(" ")) {
            if (!line.isEmpty() && INDENT.length() + line.length() + word.length() >= WIDTH) {
                System.out.println(INDENT + line);
                line.setLength(0);
            }
            line.append(line.isEmpty() ? "" : " ").append(word);
        }
        System.out.println(INDENT + line);
    }

    /** The table of the manual. */
    private static String markdown() {
        StringBuilder table = new StringBuilder("| Setting | Type | Default | Meaning |\n|---|---|---|---|\n");
        for (Setting<?> setting : SettingsCatalog.load().all()) {
            String standard = setting.defaultText().isEmpty() ? "" : "`" + setting.defaultText() + "`";
            table.append(String.format(
                    "| `%s` | %s | %s | %s |\n",
                    setting.name(), setting.type(), standard, setting.help().replace("|", "\\|")));
        }
        return table.toString();
    }
}
