package org.braidmpi.runtime.values;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Chain;
import org.jspecify.annotations.Nullable;

/** What a rank sends in a {@link ValueExchange}: blocks that follow each other, and a {@link Parcel#head} for each. */
public record Load(long[] heads, @Nullable Object buffer, long offset, List<Parcel> parcels) {
    public static final Load NOTHING = new Load(new long[0], null, 0, List.of());

    /** One block for each value. */
    public static Load of(Packer packer, String name, List<?> values) {
        List<Parcel> parcels = new ArrayList<>();
        long[] heads = new long[values.size()];
        Chain chain = new Chain();
        for (Object value : values) {
            Parcel parcel = packer.pack(name, value);
            heads[parcels.size()] = Parcel.head(parcel.label(), parcel.bytes());
            chain.add(parcel.buffer(), parcel.offset(), parcel.bytes());
            parcels.add(parcel);
        }
        return parcels.size() == 1
                ? new Load(heads, parcels.get(0).asBytes(), parcels.get(0).offset(), parcels)
                : new Load(heads, chain, 0, parcels);
    }

    /** A sequence cut into a block for each of the ranks. Without counts, the blocks are of one length. */
    public static Load cut(Packer packer, @Nullable Object values, long @Nullable [] counts, int ranks) {
        Memory memory = new Memory();
        boolean flat = memory.bind("values", values) && !memory.isNested();
        long items = flat ? memory.count() : Sequences.lengthOf("values", values);
        long[] lengths = counts != null ? Sequences.requireCover("counts", counts, ranks, items) : new long[ranks];
        if (counts == null) {
            Arrays.fill(lengths, Sequences.equalShare("values", items, ranks));
        }
        if (flat) {
            long[] heads = new long[ranks];
            Arrays.setAll(heads, rank -> Parcel.head(memory.label(), lengths[rank] << Storage.shift(memory.kind())));
            Parcel whole = packer.pack("values", values);
            return new Load(heads, whole.asBytes(), whole.offset(), List.of());
        }
        List<@Nullable Object> all = Sequences.listOf("values", values);
        List<Object> blocks = new ArrayList<>();
        int start = 0;
        for (long length : lengths) {
            blocks.add(Sequences.like(values, all.subList(start, start + (int) length)));
            start += (int) length;
        }
        return of(packer, "values", blocks);
    }
}
