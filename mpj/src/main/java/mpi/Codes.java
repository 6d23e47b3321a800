package mpi;

import java.util.Map;
import java.util.Objects;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Environment;
import org.braidmpi.runtime.Likeness;

/** Translates between this dialect's special ranks, tags and results and the runtime's, and checks ranks and tags. */
final class Codes {
    static final int UNDEFINED = -1;
    static final int ANY = -2;
    static final int PROC_NULL = -3;

    /** TAG_UB, HOST and IO, which have the runtime's numbers. */
    private static final int PREDEFINED_KEYS = 3;

    private Codes() {}

    static int dest(Communicator comm, int dest) {
        if (dest == PROC_NULL) {
            return Communicator.PROC_NULL;
        }
        comm.peer("dest", dest);
        return dest;
    }

    static int source(Communicator comm, int source) {
        if (source == ANY || source == PROC_NULL) {
            return source == ANY ? Communicator.ANY_SOURCE : Communicator.PROC_NULL;
        }
        comm.peer("source", source);
        return source;
    }

    static int receiveTag(int tag) {
        if (tag < 0 && tag != ANY) {
            throw new MpiError(ErrorClass.TAG, "tag is " + tag + ", but must be 0 or more, or ANY_TAG");
        }
        return tag == ANY ? Communicator.ANY_TAG : tag;
    }

    static int usersKey(int keyval) {
        if (keyval >= 0 && keyval < PREDEFINED_KEYS) {
            throw new MpiError(
                    ErrorClass.KEYVAL, "keyval is " + keyval + ", which is predefined and cannot be changed");
        }
        return keyval;
    }

    static Integer attribute(Communicator comm, int keyval, Map<Integer, Integer> usersOwn) {
        if (keyval >= 0 && keyval < PREDEFINED_KEYS) {
            return shown((Integer) Objects.requireNonNull(Environment.attribute(comm.rank(), keyval)));
        }
        Integer value = usersOwn.get(keyval);
        if (value == null) {
            throw new MpiError(ErrorClass.KEYVAL, "keyval is " + keyval + ", for which " + comm + " has no value");
        }
        return value;
    }

    /** A rank or a tag as the program sees it. */
    static int shown(int value) {
        return switch (value) {
            case Communicator.ANY_SOURCE -> ANY;
            case Communicator.PROC_NULL -> PROC_NULL;
            case org.braidmpi.runtime.Group.UNDEFINED -> UNDEFINED;
            default -> value;
        };
    }

    static int shown(Likeness likeness) {
        return switch (likeness) {
            case IDENTICAL -> MPI.IDENT;
            case CONGRUENT -> MPI.CONGRUENT;
            case SIMILAR -> MPI.SIMILAR;
            case UNEQUAL -> MPI.UNEQUAL;
        };
    }
}
