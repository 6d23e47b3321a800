package mpi;

import static mpi.Calls.API;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Environment;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/** Hints for a call, as pairs of strings in the order in which their keys were first set. */
public final class Info implements Freeable, Cloneable {
    enum Predefined {
        NULL,
        ENVIRONMENT
    }

    private final @Nullable Predefined predefined;
    private @Nullable Map<String, String> entries;

    /** An info with no entries. */
    public Info() throws MPIException {
        this(Map.of());
        API.rank("Info");
    }

    /** With a copy of the entries. */
    Info(Map<String, String> entries) {
        this.predefined = null;
        this.entries = new LinkedHashMap<>(entries);
    }

    Info(Predefined predefined) {
        this.predefined = predefined;
    }

    /** A copy of the entries of an argument; none if it is null in either sense. */
    static Map<String, String> hints(Rank rank, @Nullable Info info) {
        return info == null || info.isNull() ? Map.of() : new LinkedHashMap<>(info.entries(rank));
    }

    /** Adds an entry, or replaces its value. */
    public void set(String key, String value) throws MPIException {
        change("set", all -> all.put(checkKey(key), checkValue(value)));
    }

    /** The key's value, or null if it has none. */
    public @Nullable String get(String key) throws MPIException {
        return this.<@Nullable String>read("get", all -> all.get(checkKey(key)));
    }

    /** Removes an entry, which must be there. */
    public void delete(String key) throws MPIException {
        change("delete", all -> {
            if (all.remove(checkKey(key)) == null) {
                throw new MpiError(
                        ErrorClass.INFO_NOKEY, "key is \"" + key + "\", but the info has only " + all.keySet());
            }
        });
    }

    /** The number of entries. */
    public int size() throws MPIException {
        return read("size", Map::size);
    }

    /** The key of an entry, counted from 0. */
    public String getKey(int index) throws MPIException {
        return read("getKey", all -> {
            if (index < 0 || index >= all.size()) {
                throw Arguments.outOfRange(
                        index < 0 ? ErrorClass.ARG : ErrorClass.INFO_KEY,
                        "index",
                        index,
                        "the info has entries",
                        all.size());
            }
            return List.copyOf(all.keySet()).get(index);
        });
    }

    /** An independent copy. */
    public Info dup() throws MPIException {
        return read("dup", Info::new);
    }

    /** As {@link #dup}, but a failure is unchecked. */
    @Override
    public Info clone() {
        return Calls.unchecked(this::dup);
    }

    @Override
    public void free() throws MPIException {
        change("free", all -> entries = null);
    }

    @Override
    public void close() {
        entries = null;
    }

    /** Whether this is {@link MPI#INFO_NULL} or has been freed. */
    public boolean isNull() {
        return entries == null && predefined != Predefined.ENVIRONMENT;
    }

    private <T extends @Nullable Object> T read(String call, Function<Map<String, String>, T> body)
            throws MPIException {
        ErrorScope world = API.world(call);
        return API.<T>call(world, "Info." + call, () -> body.apply(entries(world.rank())));
    }

    private void change(String call, Consumer<Map<String, String>> body) throws MPIException {
        read(call, all -> {
            if (predefined != null) {
                throw new MpiError(
                        ErrorClass.INFO, "the info is INFO_ENV, which cannot be changed; change a dup of it");
            }
            body.accept(all);
            return all;
        });
    }

    private Map<String, String> entries(Rank rank) {
        return predefined == Predefined.ENVIRONMENT
                ? Environment.describe(rank)
                : Arguments.given(ErrorClass.INFO, "the info", entries);
    }

    private static String checkValue(@Nullable String value) {
        String given = Arguments.given(ErrorClass.INFO_VALUE, "value", value);
        if (given.length() > MPI.MAX_INFO_VAL) {
            throw new MpiError(
                    ErrorClass.INFO_VALUE,
                    "value has " + given.length() + " characters, but may have at most " + MPI.MAX_INFO_VAL);
        }
        return given;
    }

    private static String checkKey(@Nullable String key) {
        String given = Arguments.given(ErrorClass.INFO_KEY, "key", key);
        if (given.isEmpty() || given.length() > MPI.MAX_INFO_KEY) {
            throw new MpiError(
                    ErrorClass.INFO_KEY,
                    "key is \"" + given + "\", but must have 1 to " + MPI.MAX_INFO_KEY + " characters");
        }
        return given;
    }
}
