package org.braidmpi.packages;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.Mpjrun;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.SettingsCatalog;

/** The text of each man page. */
final class ManPages {
    private ManPages() {}

    static String mpirun() {
        Roff page = new Roff("mpirun", 1, "start an MPI job")
                .section("SYNOPSIS")
                .paragraph("mpirun [options] PROGRAM [arguments] [: [options] PROGRAM [arguments]]...")
                .section("DESCRIPTION")
                .paragraph("Starts the ranks of a job, merges their output, and ends them all if one fails. PROGRAM is"
                        + " `java [options] Main`, `java -jar app.jar`, a source file such as Pi.java, or any other"
                        + " program. Braid is added to a Java program's class path. mpiexec is the same command.")
                .section("OPTIONS")
                .paragraph("Every name is accepted with one dash or two.");
        for (Option option : Option.values()) {
            page.entry(String.join(", ", option.names()) + " " + option.operands(), option.help());
        }
        return page.section("ENVIRONMENT")
                .entry("JAVA_HOME", "The JDK to run on. Without it, the java on the PATH.")
                .entry(Settings.VARIABLE_PREFIX + "NAME", "Gives the setting NAME.")
                .entry("XDG_CACHE_HOME", "Where class archives that speed the start are kept; ~/.cache by default.")
                .section("EXAMPLES")
                .verbatim("""
                    mpirun -n 4 Hello.java
                    mpirun -n 8 --host a:4,b:4 java -jar solver.jar
                    mpirun -n 2 --mca btl tcp java -cp classes Main
                    """)
                .finish("mpijavac(1), braid(1), braid-settings(7)");
    }

    static String mpijavac() {
        return new Roff("mpijavac", 1, "compile MPI programs")
                .section("SYNOPSIS")
                .paragraph("mpijavac [--showme] [--mpj] [options of javac] FILE.java...")
                .section("DESCRIPTION")
                .paragraph("Runs javac with Braid on its class path, in the dialect that the sources use.")
                .section("OPTIONS")
                .entry("--showme", "Print the javac command, and do not run it.")
                .entry("--mpj", "Compile for the dialect of MPJ Express, whatever the sources seem to use.")
                .finish("mpirun(1), javac(1)");
    }

    static String mpjrun() {
        return new Roff("mpjrun.sh", 1, "start a program written for MPJ Express")
                .section("DESCRIPTION")
                .verbatim(Mpjrun.USAGE)
                .paragraph("The program's main gets three words before its own arguments, which MPI.Init removes."
                        + " mpjboot and mpjhalt do nothing and succeed, as no daemon is needed.")
                .finish("mpirun(1), mpijavac(1), braid-settings(7)");
    }

    static String braid(List<SubcommandHelp> subcommands) {
        Roff page = new Roff("braid", 1, "the tools of Braid, MPI for the JVM")
                .section("SYNOPSIS")
                .verbatim("braid COMMAND [arguments]\nbraid --help | --version")
                .section("COMMANDS");
        for (SubcommandHelp command : subcommands) {
            page.subsection("braid " + command.name());
            if (!command.text().contains(command.summary())) {
                page.paragraph(command.summary());
            }
            page.verbatim(command.text());
        }
        return page.finish("mpirun(1), mpijavac(1), braid-settings(7)");
    }

    static String settings() {
        Roff page = new Roff("braid-settings", 7, "the settings of a job")
                .section("DESCRIPTION")
                .paragraph("From weakest to strongest, a setting comes from ~/.openmpi/mca-params.conf,"
                        + " ~/.braid/mca-params.conf, a file given to `mpirun --tune`, the variable "
                        + Settings.OPEN_MPI_VARIABLE_PREFIX + "NAME, the variable "
                        + Settings.VARIABLE_PREFIX + "NAME, or `mpirun --mca NAME VALUE`.")
                .section("SETTINGS");
        for (Setting<?> setting : SettingsCatalog.load().all()) {
            String standard = setting.defaultText().isEmpty() ? "" : " The default is " + setting.defaultText() + ".";
            page.entry(setting.name() + " (" + setting.type() + ")", setting.help() + standard);
        }
        return page.finish("mpirun(1), braid(1)");
    }
}
