package org.braidmpi.osc;

import java.util.StringJoiner;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/** MPI's assertions. All are checked, but only NOCHECK of a lock and NOSUCCEED of a fence have an effect. */
final class Assertions {
    static final int NOCHECK = 1;
    static final int NOPRECEDE = 2;
    static final int NOPUT = 4;
    static final int NOSTORE = 8;
    static final int NOSUCCEED = 16;

    private static final String[] NAMES = {"NOCHECK", "NOPRECEDE", "NOPUT", "NOSTORE", "NOSUCCEED"};

    private Assertions() {}

    static void require(int given, int allowed) {
        if ((given & ~allowed) != 0) {
            StringJoiner names = new StringJoiner(", ");
            for (int bit = 0; bit < NAMES.length; bit++) {
                if ((allowed >> bit & 1) != 0) {
                    names.add("MODE_" + NAMES[bit]);
                }
            }
            throw new MpiError(
                    ErrorClass.ASSERT, "assertion is " + given + ", but this call takes 0 or any of " + names);
        }
    }
}
