package org.braidmpi.base;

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
    private final String nonblockingName;
    private final String persistentName;
    private final boolean vector;

    CollectiveKind(String methodName) {
        this.methodName = methodName;
        nonblockingName = "i" + Character.toUpperCase(methodName.charAt(0)) + methodName.substring(1);
        persistentName = methodName + "Init";
        vector = methodName.endsWith("v");
    }

    /** The name of the blocking call. */
    public String methodName() {
        return methodName;
    }

    /** The name of the persistent call, or else of the nonblocking one. */
    public String methodName(boolean persistent) {
        return persistent ? persistentName : nonblockingName;
    }

    public boolean scatters() {
        return this == SCATTER || this == SCATTERV;
    }

    /** Whether every rank sends a block of its own to each of the others, or to each neighbour. */
    public boolean isAllToAll() {
        return this == ALL_TO_ALL
                || this == ALL_TO_ALLV
                || this == ALL_TO_ALLW
                || ordinal() >= NEIGHBOR_ALL_TO_ALL.ordinal();
    }

    /** Whether it is a v form, in which one buffer or both have a count and a displacement for each rank. */
    public boolean isVector() {
        return vector;
    }

    public boolean isAmongNeighbors() {
        return ordinal() >= NEIGHBOR_ALL_GATHER.ordinal();
    }

    public boolean hasRoot() {
        return this != BARRIER && ordinal() <= REDUCE.ordinal();
    }
}
