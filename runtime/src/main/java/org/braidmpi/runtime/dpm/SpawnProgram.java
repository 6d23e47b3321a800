package org.braidmpi.runtime.dpm;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Arguments;
import org.jspecify.annotations.Nullable;

/** One program of a spawn. Only the root's are looked at, so nothing is checked before that. */
public record SpawnProgram(
        @Nullable String command, String @Nullable [] arguments, int count, Map<String, String> info) {
    /** From the parallel arrays of a call. */
    public static <I> List<SpawnProgram> listOf(
            String @Nullable [] commands,
            String @Nullable [][] arguments,
            int @Nullable [] counts,
            I @Nullable [] infos,
            Function<I, Map<String, String>> entries) {
        int size = Arguments.given(ErrorClass.ARG, "commands", commands).length;
        int[] known = Arguments.given(ErrorClass.ARG, "maxprocs", counts);
        requireOneEach("maxprocs", known.length, size);
        requireOneEach("argv", arguments == null ? size : arguments.length, size);
        requireOneEach("info", infos == null ? size : infos.length, size);
        List<SpawnProgram> programs = new ArrayList<>();
        for (String command : Objects.requireNonNull(commands)) {
            int i = programs.size();
            programs.add(new SpawnProgram(
                    command,
                    arguments == null ? null : arguments[i],
                    known[i],
                    infos == null ? Map.of() : entries.apply(infos[i])));
        }
        return programs;
    }

    private static void requireOneEach(String argument, int length, int commands) {
        if (length < commands) {
            throw new MpiError(ErrorClass.ARG, argument + " has " + length + " elements, but commands has " + commands);
        }
    }
}
