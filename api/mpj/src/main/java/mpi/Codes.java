package mpi;

import static mpi.Calls.API;

import java.util.Map;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.CompareResult;
import org.braidmpi.runtime.comm.Environment;

/** Translates between this dialect's special ranks, tags and results and the runtime's, and checks ranks and tags. */
final class Codes {
    static final int UNDEFINED = -1;
    static final int ANY = -2;
    static final int PROC_NULL = -3;

    /** TAG_UB, HOST and IO, which have the runtime's numbers. */
    private static final int PREDEFINED_KEYS = 3;

    private Codes() {}

    static int dest(String call, Communicator comm, int dest) {
        return dest == PROC_NULL ? Communicator.PROC_NULL : member(call, comm, "dest", dest);
    }

    static int source(String call, Communicator comm, int source) {
        if (source == ANY || source == PROC_NULL) {
            return source == ANY ? Communicator.ANY_SOURCE : Communicator.PROC_NULL;
        }
        return member(call, comm, "source", source);
    }

    private static int member(String call, Communicator comm, String name, int rank) {
        if (rank < 0 || rank >= comm.remote().size()) {
            throw API.raise(call, comm.noSuchRank(ErrorClass.RANK, name, rank));
        }
        return rank;
    }

    static int receiveTag(String call, int tag) {
        if (tag < 0 && tag != ANY) {
            throw API.raise(
                    call, new MpiError(ErrorClass.TAG, "tag is " + tag + ", but must be 0 or more, or ANY_TAG"));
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
            case org.braidmpi.runtime.comm.Group.UNDEFINED -> UNDEFINED;
            default -> value;
        };
    }

    static int shown(CompareResult result) {
        return switch (result) {
            case IDENTICAL -> MPI.IDENT;
            case CONGRUENT -> MPI.CONGRUENT;
            case SIMILAR -> MPI.SIMILAR;
            case UNEQUAL -> MPI.UNEQUAL;
        };
    }
}
