package org.braidmpi.collectives.algorithm;

import java.util.Locale;
import org.braidmpi.base.CollectiveKind;

/** Collectives that share their algorithms, and the setting that forces one. */
public enum Family {
    BARRIER,
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    NEIGHBOR;

    public static Family of(CollectiveKind kind) {
        return switch (kind) {
            case BARRIER -> BARRIER;
            case BCAST -> BCAST;
            case GATHER, GATHERV -> GATHER;
            case SCATTER, SCATTERV -> SCATTER;
            case ALL_GATHER, ALL_GATHERV -> ALLGATHER;
            case ALL_TO_ALL, ALL_TO_ALLV, ALL_TO_ALLW -> ALLTOALL;
            case REDUCE -> REDUCE;
            case ALL_REDUCE -> ALLREDUCE;
            case REDUCE_SCATTER, REDUCE_SCATTER_BLOCK -> REDUCE_SCATTER;
            case SCAN, EX_SCAN -> SCAN;
            default -> NEIGHBOR;
        };
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
