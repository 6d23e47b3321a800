package org.braidmpi.packages;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.braidmpi.launcher.Subcommand;

/** What a subcommand of {@code braid} says of itself when it is given --help. */
record SubcommandHelp(String name, String summary, String text) {
    private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--?[a-zA-Z][\\w-]*");

    static List<SubcommandHelp> ofAll() throws Exception {
        List<SubcommandHelp> all = new ArrayList<>();
        for (Subcommand command : ServiceLoader.load(Subcommand.class)) {
            all.add(new SubcommandHelp(command.name(), command.summary(), ask(command)));
        }
        all.sort(Comparator.comparing(SubcommandHelp::name));
        return all;
    }

    List<String> flags() {
        return FLAG.matcher(text).results().map(MatchResult::group).distinct().toList();
    }

    private static String ask(Subcommand command) throws Exception {
        PrintStream usual = System.out;
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        System.setOut(new PrintStream(text, true, StandardCharsets.UTF_8));
        try {
            if (command.run(List.of("--help")) != 0 || text.size() == 0) {
                throw new IllegalStateException("`braid " + command.name() + " --help` must print its usage");
            }
        } finally {
            System.setOut(usual);
        }
        return text.toString(StandardCharsets.UTF_8);
    }
}
