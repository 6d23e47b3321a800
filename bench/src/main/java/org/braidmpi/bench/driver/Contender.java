package org.braidmpi.bench.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.braidmpi.bench.cases.Worker;

/**
 * One library at one tuning.
 *
 * @param launcher the command up to the program's own part: for Java that is the main class, and for C or a
 *     source file the arguments
 * @param variables added to the environment
 */
public record Contender(String name, boolean isJava, List<String> launcher, Map<String, String> variables) {
    boolean knows(String operation) {
        return isJava || Twin.has(operation);
    }

    List<String> workerCommand() {
        if (launcher.get(launcher.size() - 1).endsWith(".java")) {
            return launcher;
        }
        return isJava ? with(List.of(Worker.class.getName())) : launcher;
    }

    List<String> programCommand(Program program, List<String> arguments) {
        List<String> words = new ArrayList<>(arguments);
        words.add(0, isJava ? program.mainClass() : program.toString());
        return with(words);
    }

    private List<String> with(List<String> words) {
        return Stream.concat(launcher.stream(), words.stream()).toList();
    }
}
