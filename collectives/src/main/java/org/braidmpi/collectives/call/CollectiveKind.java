package org.braidmpi.collectives.call;

/** The collectives. */
public enum CollectiveKind {
    BARRIER("barrier"),
    BCAST("bcast"),
    GATHER("gather"),
    GATHERV("gatherv"),
    SCATTER("scatter"),
    SCATTERV("scatterv"),
    REDUCE("reduce"),
    ALL_GATHER("allGather"),
    ALL_GATHERV("allGatherv"),
    ALL_TO_ALL("allToAll"),
    ALL_TO_ALLV("allToAllv"),
    ALL_TO_ALLW("allToAllw"),
    ALL_REDUCE("allReduce"),
    REDUCE_SCATTER("reduceScatter"),
    REDUCE_SCATTER_BLOCK("reduceScatterBlock"),
    SCAN("scan"),
    EX_SCAN("exScan"),
    NEIGHBOR_ALL_GATHER("neighborAllGather"),
    NEIGHBOR_ALL_GATHERV("neighborAllGatherv"),
    NEIGHBOR_ALL_TO_ALL("neighborAllToAll"),
    NEIGHBOR_ALL_TO_ALLV("neighborAllToAllv"),
    NEIGHBOR_ALL_TO_ALLW("neighborAllToAllw");

    private final String methodName;

    CollectiveKind(String methodName) {
        this.methodName = methodName;
    }

    /** The name of the blocking call. */
    public String methodName() {
        return methodName;
    }

    public boolean hasRoot() {
        return this != BARRIER && compareTo(REDUCE) <= 0;
    }
}
