package org.braidmpi.runtime.values;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Arguments;
import org.jspecify.annotations.Nullable;

/** Arrays and lists of objects, and what calls do with them whose arguments have a part for each rank. */
public final class Sequences {
    private Sequences() {}

    /** For messages: "a double[]", "an ArrayList of Particle", "null". */
    public static String describe(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.isEmpty() || list.get(0) == null
                    ? "a List"
                    : "a List of " + nameOf(list.get(0).getClass());
        }
        return value == null ? "null" : MpiError.withArticle(nameOf(value.getClass()));
    }

    static String nameOf(Class<?> type) {
        return type.getSimpleName().isEmpty() ? type.getName() : type.getSimpleName();
    }

    /** A view of an array or a list of objects, or of a part of one. */
    @SuppressWarnings("unchecked")
    static List<@Nullable Object> listOf(String name, @Nullable Object value) {
        if (value instanceof Part part) {
            List<@Nullable Object> whole = listOf(name, part.whole);
            long length = part.lengthWithin(name, whole.size());
            return whole.subList((int) part.start(), (int) (part.start() + length));
        } else if (value instanceof Object[] array) {
            return Arrays.asList(array);
        } else if (value instanceof List<?> list) {
            return (List<@Nullable Object>) list;
        }
        throw new MpiError(
                ErrorClass.BUFFER,
                name + " is " + describe(value) + ", but must be an array, a list, a buffer, a segment or a slice");
    }

    /** The elements as an array of the model's type, or else as a list. */
    static Object like(@Nullable Object model, List<@Nullable Object> elements) {
        if (model instanceof Part part) {
            return like(part.whole, elements);
        }
        return model instanceof Object[] array ? elements.toArray(Arrays.copyOf(array, 0)) : new ArrayList<>(elements);
    }

    /** A part of objects as an array or a list of its own, and any other value as it is. */
    static @Nullable Object plain(String name, @Nullable Object value) {
        return value instanceof Part ? like(value, listOf(name, value)) : value;
    }

    public static long lengthOf(String name, @Nullable Object value) {
        return listOf(name, value).size();
    }

    /** The arrays or lists of all ranks as one. */
    static Object join(List<@Nullable Object> parts) {
        List<@Nullable Object> all = new ArrayList<>();
        Object first = parts.get(0);
        for (int rank = 0; rank < parts.size(); rank++) {
            Object part = parts.get(rank);
            if (first == null
                    || part == null
                    || !(first instanceof List ? part instanceof List : first.getClass() == part.getClass())) {
                throw new MpiError(
                        ErrorClass.TYPE,
                        "rank 0 sent " + describe(first) + ", but rank " + rank + " " + describe(part));
            }
        }
        parts.forEach(part -> all.addAll(listOf("a rank's value", part)));
        return like(first, all);
    }

    /** Stores what has come at the start of the program's array or list, and returns how many there are. */
    public static long copy(String sender, @Nullable Object arrived, String name, @Nullable Object memory) {
        List<@Nullable Object> target = listOf(name, memory);
        List<@Nullable Object> source = arrived instanceof List || arrived instanceof Object[]
                ? listOf(name, arrived)
                : Collections.singletonList(arrived);
        Object whole = memory instanceof Part part ? part.whole : memory;
        Class<?> element = whole instanceof Object[] ? whole.getClass().getComponentType() : Object.class;
        if (!source.stream().allMatch(each -> each == null || element.isInstance(each))) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    sender + " sent " + describe(arrived) + ", but " + name + " is " + describe(whole));
        } else if (source.size() > target.size()) {
            throw tooMany(sender, source.size(), name, target.size());
        }
        try {
            Collections.copy(target, source);
        } catch (UnsupportedOperationException e) {
            throw new MpiError(
                    ErrorClass.BUFFER, name + " is a list that cannot be changed, but this call writes to it", e);
        }
        return source.size();
    }

    /**
     * As {@link #copy}, for blocks that each have an equal share of the memory. A null block leaves its share alone.
     */
    public static void copyBlocks(List<@Nullable Object> blocks, String name, @Nullable Object memory) {
        List<@Nullable Object> target = listOf(name, memory);
        int share = (int) equalShare(name, target.size(), blocks.size());
        for (int block = 0; block < blocks.size(); block++) {
            if (blocks.get(block) != null) {
                Object room = like(memory, target.subList(block * share, (block + 1) * share));
                copy("a neighbour", blocks.get(block), name, room);
                Collections.copy(target.subList(block * share, target.size()), listOf(name, room));
            }
        }
    }

    static MpiError tooMany(String sender, long sent, String name, long room) {
        return new MpiError(
                ErrorClass.TRUNCATE, sender + " sent " + sent + " elements, but " + name + " has room for " + room);
    }

    /** Checks that there is a count for each rank, and returns their sum. */
    public static long sum(String name, long @Nullable [] counts, int ranks) {
        long[] given = Arguments.given(name, counts);
        if (given.length != ranks) {
            throw new MpiError(
                    ErrorClass.ARG,
                    name + " has " + given.length + " entries, but needs one for each of " + ranks + " ranks");
        }
        long sum = 0;
        for (int rank = 0; rank < ranks; rank++) {
            if (given[rank] < 0 || given[rank] > 1L << 40) {
                throw new MpiError(
                        ErrorClass.COUNT, name + "[" + rank + "] is " + given[rank] + ", but must be from 0 to 2^40");
            }
            sum += given[rank];
        }
        return sum;
    }

    /** Checks that the counts share out exactly so many items. */
    public static long[] requireCover(String name, long @Nullable [] counts, int ranks, long items) {
        long sum = sum(name, counts, ranks);
        if (sum != items) {
            throw new MpiError(
                    ErrorClass.COUNT, name + " adds up to " + sum + ", but there are " + items + " elements to send");
        }
        return Objects.requireNonNull(counts);
    }

    /** The share of each rank in so many items. */
    public static long equalShare(String name, long items, int ranks) {
        if (ranks > 0 && items % ranks != 0) {
            throw new MpiError(
                    ErrorClass.COUNT,
                    name + " has " + items + " elements, which " + ranks + " ranks cannot share equally");
        }
        return ranks == 0 ? 0 : items / ranks;
    }

    /** A call that returns a value of its argument's type could not make a slice. */
    public static void refuseSlice(@Nullable Object value) {
        if (value instanceof Part) {
            throw sliceRefused();
        }
    }

    public static MpiError sliceRefused() {
        return new MpiError(
                ErrorClass.TYPE,
                "value is a Slice, which cannot be returned; use the form of this call that ends in Into");
    }
}
