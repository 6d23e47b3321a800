package mpi;

import java.util.Arrays;
import java.util.List;

/**
 * The rank, the configuration and the device, which MPJ Express's launcher and Braid's put before a program's own
 * arguments. Other launchers, such as srun, do not, so the words are removed only if they are there.
 */
final class LeadingArguments {
    private static final List<String> DEVICES = List.of("smpdev", "niodev", "hybdev", "mxdev", "native");
    private static final int USUAL = 3;
    private static final int OF_HYBDEV = 8;

    private LeadingArguments() {}

    static String[] strip(String[] args) {
        return Arrays.copyOfRange(args, count(args), args.length);
    }

    /** Whether they say "rank 0 of 1", which needs no launcher. */
    static boolean nameOneRank(String[] args) {
        return count(args) > 0 && "0".equals(args[0]) && "1".equals(args[1]);
    }

    private static int count(String[] args) {
        if (args.length < USUAL || args[0] == null || args[2] == null || !DEVICES.contains(args[2])) {
            return 0;
        }
        if (args[0].isEmpty() || !Character.isDigit(args[0].charAt(0))) {
            return 0;
        }
        return args[2].equals("hybdev") && args.length >= OF_HYBDEV ? OF_HYBDEV : USUAL;
    }
}
