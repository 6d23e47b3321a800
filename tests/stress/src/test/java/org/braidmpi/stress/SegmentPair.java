package org.braidmpi.stress;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.base.CallNames;
import org.braidmpi.btl.sm.SleepFlag;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.shm.SegmentLayout;
import org.braidmpi.collectives.shm.SharedCollectiveSegment;
import org.braidmpi.datatype.memory.Region;

/** Two ranks on a shared segment with no rings. A waiting reader raises its sleep flag, looks once, and then spins. */
final class SegmentPair {
    private static final int BYTES = SegmentLayout.segmentBytes(2, 0);
    /** More than the states that jcstress holds at once. */
    private static final int REGIONS = 1 << 14;

    private static final ByteBuffer MEMORY = map();
    private static final byte[] ZEROS = new byte[BYTES];
    private static final AtomicInteger NEXT = new AtomicInteger();

    final Region memory = new Region(MEMORY.slice((NEXT.getAndIncrement() & (REGIONS - 1)) * BYTES, BYTES)
            .put(0, ZEROS));
    final Side writer = new Side(0);
    final Side reader = new Side(1);

    final class Side implements SharedCollectiveSegment.Waiting {
        final SharedCollectiveSegment sharedSegment;
        final SleepFlag flag = new SleepFlag(FreshMemory.region());
        boolean wouldSleep;
        boolean rang;

        Side(int rank) {
            sharedSegment =
                    new SharedCollectiveSegment(memory, new Teams(rank, 2, 0, null).all(), 0, this, CallNames.MPI);
            sharedSegment.begin(0, 0);
        }

        @Override
        public boolean maySpin() {
            return false;
        }

        @Override
        public void await() {
            Ring.settle(flag);
            wouldSleep = !sharedSegment.hasNews();
            while (!sharedSegment.hasNews()) {
                Thread.onSpinWait();
            }
        }

        @Override
        public void wakeOthers() {
            rang |= (this == writer ? reader : writer).flag.isRaised();
        }
    }

    /** It is more than jcstress lets a JVM allocate directly. */
    private static ByteBuffer map() {
        try (FileChannel file = FileChannel.open(
                Files.createTempFile("boards", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            return file.map(FileChannel.MapMode.PRIVATE, 0, (long) REGIONS * BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Posts a record that reaches into the cell's second cache line. */
    void write(int index, long number) {
        int payload = writer.sharedSegment.claim(index, 64);
        memory.putLong(payload, number);
        memory.putLong(payload + 56, number);
        writer.sharedSegment.post(index, payload, 64);
    }

    boolean reads(int index, long number) {
        int payload = reader.sharedSegment.payload(reader.sharedSegment.awaitRecord(0, index));
        return memory.getLong(payload) == number && memory.getLong(payload + 56) == number;
    }
}
