package org.braidmpi.datatype.memory;

/** The slow copy, for ranges that start or end inside an element, or that lie unaligned in their region. */
final class SplitElements {
    private static final int SCRATCH_BYTES = 4096;
    private static final ThreadLocal<Region> SCRATCH = ThreadLocal.withInitial(() -> Region.allocate(SCRATCH_BYTES));

    private SplitElements() {}

    static void read(int kind, Object from, long at, Region to, int offset, int length) {
        Region scratch = SCRATCH.get().in(to.order());
        int mask = (1 << Storage.shift(kind)) - 1;
        for (int done = 0; done < length; ) {
            int lead = (int) (at + done) & mask;
            int step = Math.min(length - done, SCRATCH_BYTES - lead);
            Storage.read(kind, from, at + done - lead, scratch, 0, (lead + step + mask) & ~mask);
            scratch.copyTo(lead, to, offset + done, step);
            done += step;
        }
    }

    static void write(int kind, Object to, long at, Region from, int offset, int length) {
        Region scratch = SCRATCH.get().in(from.order());
        int mask = (1 << Storage.shift(kind)) - 1;
        for (int done = 0; done < length; ) {
            int lead = (int) (at + done) & mask;
            int step = Math.min(length - done, SCRATCH_BYTES - lead);
            int whole = (lead + step + mask) & ~mask;
            if (whole != step) {
                // The other bytes of a split element keep their value.
                Storage.read(kind, to, at + done - lead, scratch, 0, whole);
            }
            from.copyTo(offset + done, scratch, lead, step);
            Storage.write(kind, to, at + done - lead, scratch, 0, whole);
            done += step;
        }
    }
}
