package org.braidmpi.btl.sm;

import java.util.Arrays;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.shm.Segment;

/** One rank's segment, and an endpoint for each neighbour whose segment it has mapped. */
final class SmBtl implements Btl {
    private static final Traits TRAITS = new Traits(65_536, 100);
    private static final int MOST_FRAGMENTS_A_PASS = 16;

    private final BtlContext context;
    private final int[] localRanks;
    private final Segment segment;
    private final RingLayout geometry;
    private final ChunkPool chunks;
    private final SleepFlag sleeps;
    private final Doorbell doorbell;
    private SmEndpoint[] endpoints = {};

    SmBtl(BtlContext context, Segment segment, RingLayout geometry, Doorbell doorbell) {
        this.context = context;
        this.segment = segment;
        this.geometry = geometry;
        this.doorbell = doorbell;
        localRanks = context.peers().layout().localRanks();
        chunks = new ChunkPool(geometry);
        sleeps = new SleepFlag(segment.region());
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    @Override
    public boolean hostLocal() {
        return true;
    }

    @Override
    public byte[] address() {
        return new SmAddress(segment.name(), geometry, SegmentFiles.namespace("net"), doorbell.port()).encode();
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) throws Unavailable {
        if (Arrays.binarySearch(localRanks, peer) < 0) {
            throw new Unavailable("the ranks are on different hosts");
        }
        SmAddress theirs = SmAddress.decode(address);
        if (!theirs.networkNamespace().equals(SegmentFiles.namespace("net"))) {
            throw new Unavailable("the ranks are in different network namespaces, so they cannot wake each other");
        }
        Region mapped = context.segments().attach(theirs.segment(), true);
        int self = context.peers().self();
        SmEndpoint endpoint = new SmEndpoint(
                context,
                peer,
                new RingWriter(segment.region(), geometry, ring(self, peer), chunks),
                new RingReader(mapped, theirs.geometry(), ring(peer, self)),
                new SleepFlag(mapped),
                doorbell,
                theirs);
        endpoints = Arrays.copyOf(endpoints, endpoints.length + 1);
        endpoints[endpoints.length - 1] = endpoint;
        return List.of(endpoint);
    }

    /** A sender has no ring to itself. */
    private int ring(int sender, int receiver) {
        return Arrays.binarySearch(localRanks, receiver) - (receiver > sender ? 1 : 0);
    }

    /** Every neighbour has mapped the segment, so from here on not even {@code kill -9} can leave its file. */
    @Override
    public void attach() {
        context.segments().folder().unlink(segment.name());
        if (endpoints.length > 0) {
            context.segments().open(localRanks.length);
        }
    }

    /** A dead neighbour would keep its chunks for ever. */
    @Override
    public void release(int peer) {
        for (SmEndpoint endpoint : endpoints) {
            if (endpoint.neighbour() == peer) {
                endpoint.takeBackChunks();
            }
        }
    }

    @Override
    public int progress() {
        int events = 0;
        for (SmEndpoint endpoint : endpoints) {
            for (int i = 0; i < MOST_FRAGMENTS_A_PASS && endpoint.poll() != 0; i++) {
                events++;
            }
        }
        return events;
    }

    @Override
    public boolean prepareToSleep() {
        doorbell.clear();
        return sleeps.raise();
    }

    /** What was sent lies in memory that outlives this rank. */
    @Override
    public boolean drain() {
        return true;
    }

    @Override
    public void close() {
        for (SmEndpoint endpoint : endpoints) {
            endpoint.close();
        }
        doorbell.close();
        context.segments().folder().unlink(segment.name());
    }
}
