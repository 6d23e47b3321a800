package org.braidmpi.packages;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.launcher.Mpjrun;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.SettingsCatalog;

/** Completion for the launchers and braid. The words are in the script, so that a key press starts no JVM. */
final class BashCompletion {
    private static final String SCRIPT = """
        # Bash completion for Braid. Where it offers nothing, the shell completes file names.
        _braid_complete() {
          local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} offer=
          if [[ $before == --mca || $before == -mca ]]; then
            offer='%s'
          elif [[ $before == -dev ]]; then
            offer='%s'
          elif [[ ${COMP_WORDS[0]##*/} == mpjrun.sh ]]; then
            [[ $word == -* ]] && offer='%s'
          elif [[ ${COMP_WORDS[0]##*/} != braid ]]; then
            [[ $word == -* ]] && offer='%s'
          elif ((COMP_CWORD == 1)); then
            offer='%s --help --version'
          elif [[ $word == -* ]]; then
            case ${COMP_WORDS[1]} in
        %s    esac
          fi
          COMPREPLY=($(compgen -W "$offer" -- "$word"))
        }
        complete -o default -F _braid_complete braid mpirun mpiexec mpjrun.sh
        """;

    private BashCompletion() {}

    static String script(List<SubcommandHelp> subcommands) {
        StringBuilder cases = new StringBuilder();
        for (SubcommandHelp command : subcommands) {
            cases.append("      " + command.name() + ") offer='" + words(command.flags().stream()) + "' ;;\n");
        }
        return SCRIPT.formatted(
                words(SettingsCatalog.load().all().stream().map(Setting::name)),
                words(Mpjrun.DEVICES.stream()),
                words(new SubcommandHelp("mpjrun.sh", "", Mpjrun.USAGE).flags().stream()),
                words(Stream.of(Option.values()).flatMap(option -> option.names().stream())),
                words(subcommands.stream().map(SubcommandHelp::name)),
                cases);
    }

    private static String words(Stream<String> words) {
        return words.collect(Collectors.joining(" "));
    }
}
