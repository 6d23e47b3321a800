package mpi;

import static mpi.Calls.API;

import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Groups;
import org.jspecify.annotations.Nullable;

/** An ordered set of ranks. Every call here is local: it involves no other rank. */
public class Group {
    /** The {@link #code} of a group with no members. */
    public static final int EMPTY = 3;

    /** {@link #EMPTY} or 0. */
    public int code;

    private final org.braidmpi.runtime.comm.Group members;

    Group(org.braidmpi.runtime.comm.Group members) {
        this.members = members;
        code = members.size() == 0 ? EMPTY : 0;
    }

    static org.braidmpi.runtime.comm.Group members(String name, @Nullable Group group) {
        return Arguments.given(ErrorClass.GROUP, name, group).members;
    }

    /** Does nothing: a group holds only memory that the collector frees. */
    public void free() {}

    /** The number of members. */
    public int Size() throws MPIException {
        return members.size();
    }

    /** This rank's number here, or {@link MPI#UNDEFINED} if it is no member. */
    public int Rank() throws MPIException {
        return Codes.shown(members.rankOf(API.rank("Rank").world().ownRank()));
    }

    /** The numbers in {@code group2} of some ranks of {@code group1}; {@link MPI#UNDEFINED} for those not in it. */
    public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) throws MPIException {
        return API.local("Translate_ranks", () -> {
            org.braidmpi.runtime.comm.Group from = members("group1", group1);
            int[] ranks = Arguments.given("ranks1", ranks1).clone();
            for (int i = 0; i < ranks.length; i++) {
                if (ranks[i] == Codes.PROC_NULL) {
                    ranks[i] = Communicator.PROC_NULL;
                } else if (ranks[i] < 0) {
                    throw Arguments.outOfRange(
                            ErrorClass.RANK, "ranks1[" + i + "]", ranks[i], "the group has ranks", from.size());
                }
            }
            return IntStream.of(Groups.translate(from, ranks, members("group2", group2)))
                    .map(Codes::shown)
                    .toArray();
        });
    }

    /** Gives {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int Compare(Group group1, Group group2) throws MPIException {
        return Codes.shown(
                API.local("Compare", () -> Groups.compare(members("group1", group1), members("group2", group2))));
    }

    /** The members of the first group, followed by those that only the second has. */
    public static Group Union(Group group1, Group group2) throws MPIException {
        return make("Union", () -> Groups.union(members("group1", group1), members("group2", group2)));
    }

    /** The members of both groups, in the order of the first. */
    public static Group Intersection(Group group1, Group group2) throws MPIException {
        return make("Intersection", () -> Groups.intersection(members("group1", group1), members("group2", group2)));
    }

    /** The members that only the first group has. */
    public static Group Difference(Group group1, Group group2) throws MPIException {
        return make("Difference", () -> Groups.difference(members("group1", group1), members("group2", group2)));
    }

    /** The given ranks, in the given order. */
    public Group Incl(int[] ranks) throws MPIException {
        return make("Incl", () -> Groups.include(members, ranks));
    }

    /** All but the given ranks. */
    public Group Excl(int[] ranks) throws MPIException {
        return make("Excl", () -> Groups.exclude(members, ranks));
    }

    /** As {@link #Incl}, with each row giving a first rank, a last one and a stride. */
    public Group Range_incl(int[][] ranges) throws MPIException {
        return make("Range_incl", () -> Groups.includeRanges(members, ranges));
    }

    /** As {@link #Excl}, with each row giving a first rank, a last one and a stride. */
    public Group Range_excl(int[][] ranges) throws MPIException {
        return make("Range_excl", () -> Groups.excludeRanges(members, ranges));
    }

    private static Group make(String call, Supplier<org.braidmpi.runtime.comm.Group> members) {
        return new Group(API.local(call, members));
    }
}
