package org.braidmpi.datatype.type;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A type beside its naive type map, which lists every element as the standard defines it. */
public record Reference(Type type, List<Element> map, Long lbMark, Long ubMark, long lb, long ub, String text) {
    public record Element(long at, int width) {}

    public static Reference of(Type type) {
        List<Element> map = new ArrayList<>();
        int width = type.first().width();
        long ub = width;
        if (type.form() == Type.Form.MARKER) {
            return new Reference(type, map, type == Type.LB ? 0L : null, type == Type.UB ? 0L : null, 0, 0, "" + type);
        }
        map.add(new Element(0, width));
        if (type.form() == Type.Form.PAIR) {
            int slot = Math.max(width, type.second().width());
            map.add(new Element(slot, type.second().width()));
            ub = 2L * slot;
        }
        return new Reference(type, map, null, null, 0, ub, "" + type);
    }

    /**
     * A type of up to {@code depth} levels over these predefined ones, whose byte displacements are multiples of the
     * unit.
     */
    public static Reference random(Random random, int depth, int unit, List<Type> leaves) {
        if (depth == 0) {
            return of(leaves.get(random.nextInt(leaves.size())));
        }
        Reference old = random(random, random.nextInt(4) == 0 ? 0 : depth - 1, unit, leaves);
        int count = random.nextInt(20) == 0 ? 0 : 1 + random.nextInt(old.map.size() < 3 ? 12 : 3);
        int length = random.nextInt(20) == 0 ? 0 : 1 + random.nextInt(old.map.size() < 3 ? 6 : 2);
        int stride = random.nextInt(-4, 9);
        int[] lengths = random.ints(count, 0, 3).toArray();
        int[] places = random.ints(count, -6, 24).toArray();
        Blocks blocks = new Blocks();
        String arguments = Arrays.toString(lengths) + Arrays.toString(places);
        switch (random.nextInt(7)) {
            case 0 -> {
                blocks.add(0, count, old);
                return blocks.as(Types.contiguous(count, old.type), "contiguous " + count);
            }
            case 1 -> {
                IntStream.range(0, count).forEach(i -> blocks.add(i * stride * old.extent(), length, old));
                return blocks.as(
                        Types.vector(count, length, stride, old.type), "vector " + List.of(count, length, stride));
            }
            case 2 -> {
                int bytes = 5 * stride * unit;
                IntStream.range(0, count).forEach(i -> blocks.add((long) i * bytes, length, old));
                return blocks.as(
                        Types.hvector(count, length, bytes, old.type), "hvector " + List.of(count, length, bytes));
            }
            case 3 -> {
                IntStream.range(0, count).forEach(i -> blocks.add(places[i] * old.extent(), lengths[i], old));
                return blocks.as(Types.indexed(lengths, places, old.type), "indexed " + arguments);
            }
            case 4 -> {
                IntStream.range(0, count).forEach(i -> blocks.add((long) places[i] * unit, lengths[i], old));
                return blocks.as(Types.hindexed(lengths, places, unit, old.type), "hindexed " + arguments);
            }
            case 5 -> {
                Type[] types = new Type[count];
                for (int i = 0; i < count; i++) {
                    Reference member = random.nextBoolean() ? old : random(random, depth / 2, unit, leaves);
                    member = random.nextInt(12) == 0 ? of(random.nextBoolean() ? Type.LB : Type.UB) : member;
                    types[i] = member.type;
                    blocks.add((long) places[i] * unit, lengths[i], member);
                }
                return blocks.as(Types.struct(lengths, places, unit, types), "struct " + arguments);
            }
            default -> {
                long lb = (long) stride * unit;
                long ub = lb + (long) random.nextInt(-4, 20) * unit;
                String text = "resized " + lb + ".." + ub + " (" + old.text + ")";
                return new Reference(Types.resized(old.type, lb, ub - lb), old.map, lb, ub, lb, ub, text);
            }
        }
    }

    public long extent() {
        return ub - lb;
    }

    /** The displacement of each packed byte of {@code count} items. */
    public long[] bytes(int count) {
        long[] bytes = new long[count * map.stream().mapToInt(Element::width).sum()];
        int next = 0;
        for (int item = 0; item < count; item++) {
            for (Element element : map) {
                for (int i = 0; i < element.width; i++) {
                    bytes[next++] = item * extent() + element.at + i;
                }
            }
        }
        return bytes;
    }

    private static final class Blocks {
        private final List<Element> map = new ArrayList<>();
        private final TreeSet<Long> lbs = new TreeSet<>();
        private final TreeSet<Long> ubs = new TreeSet<>();
        private final TreeSet<Long> lbMarks = new TreeSet<>();
        private final TreeSet<Long> ubMarks = new TreeSet<>();
        private final Set<String> members = new LinkedHashSet<>();

        void add(long displacement, int length, Reference old) {
            members.add(old.text);
            for (int i = 0; i < length && (!old.map.isEmpty() || old.lbMark != null || old.ubMark != null); i++) {
                long at = displacement + i * old.extent();
                old.map.forEach(element -> map.add(new Element(at + element.at, element.width)));
                (old.lbMark == null ? lbs : lbMarks).add(at + old.lb);
                (old.ubMark == null ? ubs : ubMarks).add(at + old.ub);
            }
        }

        Reference as(Type type, String how) {
            Long lbMark = lbMarks.isEmpty() ? null : lbMarks.first();
            Long ubMark = ubMarks.isEmpty() ? null : ubMarks.last();
            long lb = lbMark != null ? lbMark : lbs.isEmpty() ? 0 : lbs.first();
            long ub = ubMark != null ? ubMark : ubs.isEmpty() ? 0 : ubs.last();
            int alignment = map.stream().mapToInt(Element::width).max().orElse(1);
            while (ubMark == null && (ub - lb) % alignment != 0) {
                ub++;
            }
            return new Reference(type, map, lbMark, ubMark, lb, ub, how + " of " + members);
        }
    }
}
