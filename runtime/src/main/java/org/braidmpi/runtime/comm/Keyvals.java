package org.braidmpi.runtime.comm;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/** The attribute keys that a rank has made. Use it inside the rank's lock. */
public final class Keyvals {
    /** The keys below this are MPI's own. */
    public static final int FIRST = 16;

    private final Map<Integer, Kind> live = new HashMap<>();
    private final IdentityHashMap<Object, Attributes> ofShared = new IdentityHashMap<>();
    private int next = FIRST;

    /** What a key is for. */
    public enum Kind {
        COMMUNICATOR,
        DATATYPE,
        WINDOW
    }

    public int create(Kind kind) {
        // After two billion keys the numbers start again, and pass over those that are still in use.
        int keyval;
        do {
            keyval = next;
            next = next == Integer.MAX_VALUE ? FIRST : next + 1;
        } while (live.putIfAbsent(keyval, kind) != null);
        return keyval;
    }

    public void free(Kind kind, int keyval) {
        check(kind, keyval);
        live.remove(keyval);
    }

    /** This rank's attributes of an object that all ranks of a JVM share, such as a predefined datatype. */
    public Attributes attributesOf(Object shared, Kind kind) {
        return ofShared.computeIfAbsent(shared, unused -> new Attributes(kind));
    }

    void check(Kind kind, int keyval) {
        Kind found = live.get(keyval);
        if (found == kind) {
            return;
        }
        String why;
        if (found != null) {
            why = "is for a " + found.name().toLowerCase(Locale.ROOT) + ", not a "
                    + kind.name().toLowerCase(Locale.ROOT);
        } else if (keyval >= 0 && keyval < FIRST) {
            why = "is one of MPI's own and cannot be used for this";
        } else {
            why = keyval >= FIRST && keyval < next ? "has been freed" : "does not come from createKeyval";
        }
        throw new MpiError(ErrorClass.KEYVAL, "keyval is " + keyval + ", which " + why);
    }
}
