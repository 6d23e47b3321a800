package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** mpirun's arguments, parsed by hand because a library for it would take longer to load than a job takes to start. */
public record CommandLine(Options options, List<Segment> segments, List<String> warnings) {
    /** One program of the job, with the options that are its own. */
    public record Segment(Options options, List<String> command) {}

    public static CommandLine parse(List<String> words) {
        CommandLine line = new CommandLine(new Options(), new ArrayList<>(), new ArrayList<>());
        line.addSegments(words);
        String appFile = line.options.text(Option.APP_FILE, "");
        if (!appFile.isEmpty()) {
            line.addProgramsOf(appFile);
        }
        if (!line.options.has(Option.HELP) && !line.options.has(Option.VERSION)) {
            line.requirePrograms();
        }
        return line;
    }

    /** For a command that takes mpirun's options, but no program. */
    public static Options parseOptions(String command, List<String> words) {
        CommandLine line = new CommandLine(new Options(), List.of(), List.of());
        for (int index = 0; index < words.size(); ) {
            if (!words.get(index).startsWith("-")) {
                throw new LaunchError(command + " does not take " + words.get(index));
            }
            index = line.addOption(words, index, line.options);
        }
        return line.options;
    }

    private void addProgramsOf(String file) {
        if (segments.size() > 1 || !segments.get(0).command().isEmpty()) {
            throw new LaunchError("the programs are in " + file + ", so the command line cannot name one too");
        }
        for (TextLine text : TextLine.read("file of programs", file)) {
            try {
                addSegments(Words.split(text.text()));
            } catch (LaunchError e) {
                throw text.invalid(e.getMessage());
            }
        }
        // What the command line gives for a program holds for each line that does not say otherwise.
        List<Options.Given> common = segments.remove(0).options().all();
        for (Segment segment : segments) {
            for (int i = common.size() - 1; i >= 0; i--) {
                segment.options().addDefault(common.get(i));
            }
        }
    }

    private void requirePrograms() {
        boolean complete = !segments.isEmpty();
        for (Segment segment : segments) {
            complete &= !segment.command().isEmpty();
        }
        if (!complete) {
            throw new LaunchError("no program was given" + (segments.size() > 1 ? " on one side of a \":\"" : "")
                    + ". Try `mpirun -n 4 java Main`, or `mpirun --help`.");
        }
    }

    private void addSegments(List<String> words) {
        int start = 0;
        while (start <= words.size()) {
            Options own = new Options();
            while (start < words.size() && words.get(start).startsWith("-")) {
                if (words.get(start).equals("--")) {
                    start++;
                    break;
                }
                start = addOption(words, start, own);
            }
            int colon = words.subList(start, words.size()).indexOf(":");
            int end = colon < 0 ? words.size() : start + colon;
            segments.add(new Segment(own, List.copyOf(words.subList(start, end))));
            start = end + 1;
        }
    }

    /** Returns the index of the next word. */
    private int addOption(List<String> words, int index, Options own) {
        String word = words.get(index++);
        List<String> operands = new ArrayList<>();
        int equals = word.indexOf('=');
        if (equals > 0) {
            operands.add(word.substring(equals + 1));
            word = word.substring(0, equals);
        } else if (word.startsWith("-n") && Words.natural(word.substring(2)) >= 0) {
            operands.add(word.substring(2));
            word = "-n";
        }
        Option option = Option.named(word);
        if (option == null) {
            throw unknown(word);
        }
        while (operands.size() < option.operandCount() && index < words.size()) {
            String operand = words.get(index++);
            int split = operand.indexOf('=');
            if (operands.isEmpty() && option.operandCount() == 2 && split > 0) {
                operands.add(operand.substring(0, split));
                operand = operand.substring(split + 1);
            }
            operands.add(operand);
        }
        if (operands.size() != option.operandCount()) {
            throw new LaunchError(word
                    + (option.operandCount() == 0 ? " takes no value" : " must be followed by " + option.operands()));
        }
        add(new Options.Given(option, word, operands), own);
        return index;
    }

    private void add(Options.Given use, Options own) {
        Option option = use.option();
        if (option.perProgram()) {
            own.add(use);
        }
        if (option.perProgram() && !(option.isInherited() && segments.isEmpty())) {
            return;
        }
        Options.Given earlier = options.last(option);
        if (!segments.isEmpty()
                && earlier != null
                && !option.addsUp()
                && !earlier.operands().equals(use.operands())) {
            warnings.add(use.spelling() + " holds for all programs of a job, so " + use.value() + " replaces "
                    + earlier.value());
        }
        options.add(use);
        for (String item : option == Option.DISPLAY ? use.value().split(",") : new String[0]) {
            options.add(new Options.Given(displayed(item, use), use.spelling(), List.of()));
        }
    }

    private static Option displayed(String item, Options.Given use) {
        return switch (item.strip().toLowerCase(Locale.ROOT)) {
            case "map", "map-devel" -> Option.DISPLAY_MAP;
            case "alloc", "allocation" -> Option.DISPLAY_ALLOCATION;
            case "bind", "bindings" -> Option.REPORT_BINDINGS;
            default -> throw use.invalid("a list of map, allocation and bindings");
        };
    }

    private static LaunchError unknown(String word) {
        if (word.startsWith("-X")
                || word.startsWith("-D")
                || List.of("-cp", "-classpath", "-jar", "-ea").contains(word)) {
            return new LaunchError(
                    word + " is an option of java, not of mpirun. Write: mpirun -n 4 java " + word + " ...");
        }
        List<String> names = new ArrayList<>();
        for (Option option : Option.values()) {
            names.addAll(option.names());
        }
        return new LaunchError("mpirun does not support the option " + word + ". The nearest is "
                + Words.nearest(word, names) + "; `mpirun --help` lists them all.");
    }
}
