package org.braidmpi.launcher.jvm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The words that MPJ Express puts before a program's own arguments, and that its {@code MPI.Init} removes. */
public final class MpjArguments {
    /** The JVM option by which mpjrun.sh names the device, and thereby the dialect. */
    public static final String DEVICE_OPTION = "-Dbraid.mpj.device=";

    private static final String RANK = "<mpj-rank>";
    private static final String SIZE = "<mpj-size>";

    private MpjArguments() {}

    /** Null if mpjrun.sh did not make this command. */
    static @Nullable String device(JavaCommand command) {
        for (String option : command.options()) {
            if (option.startsWith(DEVICE_OPTION)) {
                return option.substring(DEVICE_OPTION.length());
            }
        }
        return null;
    }

    /** All the arguments, with marks that {@link #forRank} fills in. */
    static List<String> of(JavaCommand command) {
        String device = Objects.requireNonNullElse(device(command), "smpdev");
        List<String> words = new ArrayList<>(List.of(RANK, SIZE, device));
        if (device.equals("hybdev")) {
            words.addAll(Collections.nCopies(5, "0"));
        }
        words.addAll(command.arguments());
        return words;
    }

    /** A copy of any command, with the marks filled in if it has them. */
    public static List<String> forRank(List<String> command, int rank, int size) {
        List<String> words = new ArrayList<>(command);
        int at = words.indexOf(RANK);
        if (at >= 0 && at + 1 < words.size() && words.get(at + 1).equals(SIZE)) {
            words.set(at, Integer.toString(rank));
            words.set(at + 1, Integer.toString(size));
        }
        return words;
    }
}
