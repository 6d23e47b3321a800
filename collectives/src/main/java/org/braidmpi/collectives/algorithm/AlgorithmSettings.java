package org.braidmpi.collectives.algorithm;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The settings that pick algorithms. All ranks of a job must have the same. */
public final class AlgorithmSettings implements SettingGroup {
    /** In a family's setting: the table picks. */
    public static final String AUTO = "auto";

    /** Two of TCP's fragments, which go without waiting for the receiver. */
    public static final Setting<Long> SEGMENT = Setting.bytes(
            "coll_segment_size", "254k", 1, 64 << 20, "Long broadcasts and reductions move in pieces of this size.");

    public static final Setting<Integer> WINDOW =
            Setting.integer("coll_window", 32, 1, 1 << 20, "How many ranks a scatter or an allToAll sends to at once.");
    public static final Setting<Integer> TREE_RANKS = Setting.integer(
            "coll_tree_ranks",
            16,
            1,
            Integer.MAX_VALUE,
            "From this many ranks on, gather, scatter and allToAll pass small blocks through other ranks.");
    public static final Setting<Long> GATHER_LIMIT =
            limit("gather", "1k", "block that gather and scatter pass along a tree");
    public static final Setting<Long> ALLTOALL_LIMIT =
            limit("alltoall", "256", "block for which allToAll takes log P rounds");
    public static final Setting<Long> ALLGATHER_LIMIT =
            limit("allgather", "256k", "result for which allGather takes log P rounds");
    public static final Setting<Long> BCAST_LIMIT =
            limit("bcast", "64k", "share of the data for each rank at which bcast uses a tree");
    public static final Setting<Long> REDUCE_LIMIT = limit("reduce", "256k", "data for which reduce uses a tree");
    public static final Setting<Long> ALLREDUCE_LIMIT =
            limit("allreduce", "32k", "data that allReduce exchanges whole in each round");
    public static final Setting<Long> ALLREDUCE_HALVING_LIMIT = limit(
            "allreduce_halving", "32k", "share for each rank at which allReduce halves although P is no power of two");
    public static final Setting<Long> REDUCE_SCATTER_LIMIT =
            limit("reduce_scatter", "32k", "input for which reduceScatter takes log P rounds");
    public static final Setting<Long> SCAN_LIMIT =
            limit("scan", "64k", "share of the data for each rank at which a scan takes log P rounds");

    /** The name of the setting that forces an algorithm on a family. */
    public static String forcingName(Family family) {
        return "coll_".concat(family.label()).concat("_algorithm");
    }

    static Setting<String> forcing(Family family) {
        List<String> choices = new ArrayList<>(List.of(AUTO));
        for (Algorithm algorithm : Algorithm.values()) {
            if (algorithm.family() == family) {
                choices.add(algorithm.label());
            }
        }
        String help = "Forces an algorithm on every " + family.label() + " call that it can serve.";
        return Setting.choice(forcingName(family), AUTO, choices, help);
    }

    @Override
    public List<Setting<?>> settings() {
        List<Setting<?>> all = new ArrayList<>(List.of(
                SEGMENT,
                WINDOW,
                TREE_RANKS,
                GATHER_LIMIT,
                ALLTOALL_LIMIT,
                ALLGATHER_LIMIT,
                BCAST_LIMIT,
                REDUCE_LIMIT,
                ALLREDUCE_LIMIT,
                ALLREDUCE_HALVING_LIMIT,
                REDUCE_SCATTER_LIMIT,
                SCAN_LIMIT));
        for (Family family : Family.values()) {
            if (family != Family.NEIGHBOR) {
                all.add(forcing(family));
            }
        }
        return all;
    }

    private static Setting<Long> limit(String name, String bytes, String what) {
        return Setting.bytes("coll_" + name + "_limit", bytes, 0, Long.MAX_VALUE, "The largest " + what + ".");
    }
}
