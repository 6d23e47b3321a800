package org.braidmpi.bench.driver;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.braidmpi.bench.cases.Worker;
import org.braidmpi.bench.floor.BarePingPong;
import org.braidmpi.bench.results.Series;

/**
 * One library at one tuning.
 *
 * @param launcher the command up to the program's own part: for Java that is the main class, and for C or a
 *     source file the arguments
 * @param variables added to the environment
 */
public record Contender(String name, boolean isJava, List<String> launcher, Map<String, String> variables) {
    Contender withVariable(String newName, String variable, String value) {
        Map<String, String> all = new HashMap<>(variables);
        all.put(variable, value);
        return new Contender(newName, isJava, launcher, all);
    }

    /** Braid's launcher, with a program that moves its data by itself. */
    public Contender bare(String transport) {
        return withVariable(Series.BARE, BarePingPong.VARIABLE, transport);
    }

    /** The same launcher, for one source file. */
    Contender running(Path source) {
        return new Contender(name, isJava, with(List.of(source.toString())), variables);
    }

    Contender named(String newName) {
        return new Contender(newName, isJava, launcher, variables);
    }

    private boolean runsSource() {
        return launcher.get(launcher.size() - 1).endsWith(".java");
    }

    boolean knows(String operation) {
        return isJava || Twin.has(operation);
    }

    List<String> workerCommand() {
        if (runsSource()) {
            return launcher;
        }
        return isJava ? with(List.of(Worker.class.getName())) : launcher;
    }

    List<String> programCommand(Program program, List<String> arguments) {
        List<String> words = new ArrayList<>(arguments);
        if (!runsSource()) {
            words.add(0, isJava ? program.mainClass() : program.toString());
        }
        return with(words);
    }

    private List<String> with(List<String> words) {
        return Stream.concat(launcher.stream(), words.stream()).toList();
    }
}
