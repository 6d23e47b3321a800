package org.braidmpi.bench.cases;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;

/**
 * The operations that can be measured. To add one, write its {@link Case}, give it a line here, and put its C twin in
 * the resource {@code twin/NAME.c}, where NAME is the constant's name in lower case.
 */
public enum Benchmark {
    PINGPONG("Latency", Shape.LATENCY, PingPong::new),
    STREAM("Bandwidth and Message Rate", Shape.BANDWIDTH, Streaming::new),
    BARRIER("Barrier Latency", Shape.UNSIZED, Barrier::new),
    BCAST("Broadcast Latency", Shape.LATENCY, Bcast::new),
    REDUCE("Reduce Latency", Shape.LATENCY, Reduce::new),
    ALLREDUCE("Allreduce Latency", Shape.LATENCY, AllReduce::new),
    GATHER("Gather Latency", Shape.LATENCY, GatherToRoot::new),
    SCATTER("Scatter Latency", Shape.LATENCY, ScatterFromRoot::new),
    ALLGATHER("Allgather Latency", Shape.LATENCY, AllGather::new),
    ALLTOALL("All-to-All Latency", Shape.LATENCY, AllToAll::new),
    PUT("Put Latency, Allocated Window", Shape.LATENCY, traffic -> OneSided.allocated(traffic, OneSided.Access.PUT)),
    GET("Get Latency, Allocated Window", Shape.LATENCY, traffic -> OneSided.allocated(traffic, OneSided.Access.GET)),
    FETCHOP(
            "Fetch-and-Op Latency, Allocated Window",
            Shape.UNSIZED,
            traffic -> OneSided.allocated(traffic, OneSided.Access.FETCH_AND_OP)),
    PUT_CREATED(
            "Put Latency, Created Window", Shape.LATENCY, traffic -> OneSided.created(traffic, OneSided.Access.PUT)),
    GET_CREATED(
            "Get Latency, Created Window", Shape.LATENCY, traffic -> OneSided.created(traffic, OneSided.Access.GET)),
    FETCHOP_CREATED(
            "Fetch-and-Op Latency, Created Window",
            Shape.UNSIZED,
            traffic -> OneSided.created(traffic, OneSided.Access.FETCH_AND_OP)),
    STRIDED("Strided Vector Latency", Shape.LATENCY, traffic -> new Strided(traffic, 1)),
    TRIPLES("Vector of Three-Double Blocks Latency", Shape.LATENCY, traffic -> new Strided(traffic, 3)),
    SENDS("Blocking Send Rate", Shape.BANDWIDTH, BlockingSends::new),
    EXCHANGE("Nonblocking Exchange Latency", Shape.LATENCY, Exchange::new),
    HALO3D("3-D Halo Latency", Shape.LATENCY, Halo3d::new),
    IALLREDUCE("Nonblocking Allreduce Latency", Shape.LATENCY, traffic -> new RequestedAllReduce(traffic, false)),
    ALLREDUCE_INIT("Persistent Allreduce Latency", Shape.LATENCY, traffic -> new RequestedAllReduce(traffic, true)),
    ALLTOALLV("All-to-Allv Latency", Shape.LATENCY, AllToAllv::new),
    ALLGATHERV("Allgatherv Latency", Shape.LATENCY, AllGatherv::new),
    REDUCE_SCATTER("Reduce-Scatter Latency", Shape.LATENCY, ReduceScatter::new),
    NEIGHBORS("Neighbor All-to-All Latency", Shape.LATENCY, NeighborAllToAll::new),
    FARM("Task Farm Latency", Shape.LATENCY, Farm::new),
    THREADS("Latency with Four Threads a Rank", Shape.LATENCY, Threads::new),
    FILEWRITE("Collective Write of Interleaved Pieces", Shape.LATENCY, FileWrite::new),
    POSTED("Matching Among Posted Receives", Shape.DEPTH, PostedMatching::new),
    UNEXPECTED("Matching Among Unexpected Messages", Shape.DEPTH, UnexpectedMatching::new);

    /** What applications call, beyond the plain ping-pong and the regular collectives. */
    public static final List<Benchmark> PATTERNS = List.of(
            EXCHANGE,
            HALO3D,
            TRIPLES,
            IALLREDUCE,
            ALLREDUCE_INIT,
            ALLTOALLV,
            ALLGATHERV,
            GATHER,
            SCATTER,
            REDUCE_SCATTER,
            NEIGHBORS,
            FARM,
            THREADS);

    /** What the size means, and how the result is shown. */
    public enum Shape {
        LATENCY,
        BANDWIDTH,
        /** The size is ignored. */
        UNSIZED,
        /** The size is the length of a queue. */
        DEPTH
    }

    private interface Factory {
        Workload open(Traffic traffic) throws Exception;
    }

    private final String title;
    private final Shape shape;

    @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
    private final Factory factory;

    Benchmark(String title, Shape shape, Factory factory) {
        this.title = title;
        this.shape = shape;
        this.factory = factory;
    }

    public static Optional<Benchmark> find(String name) {
        for (Benchmark benchmark : values()) {
            if (benchmark.name().equalsIgnoreCase(name)) {
                return Optional.of(benchmark);
            }
        }
        return Optional.empty();
    }

    public static Benchmark named(String name) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no operation \"" + name + "\"; the operations are " + Arrays.toString(values())));
    }

    public String title() {
        return title;
    }

    public Shape shape() {
        return shape;
    }

    Workload open(Traffic traffic) throws Exception {
        return factory.open(traffic);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
