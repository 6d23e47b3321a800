package mpi;

import static mpi.Calls.API;

import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Groups;
import org.jspecify.annotations.Nullable;

/** An ordered set of ranks. Every call here is local: it involves no other rank. */
public final class Group implements Freeable {
    private static final Group EMPTY = new Group(org.braidmpi.runtime.comm.Group.EMPTY);

    private org.braidmpi.runtime.comm.@Nullable Group members;

    Group(org.braidmpi.runtime.comm.Group members) {
        this.members = members;
    }

    static Group empty() {
        return EMPTY;
    }

    /** The members behind an argument. */
    static org.braidmpi.runtime.comm.Group members(String argument, @Nullable Group group) {
        if (group == null || group.members == null) {
            throw new MpiError(ErrorClass.GROUP, argument + (group == null ? " is null" : " has been freed"));
        }
        return group.members;
    }

    /** The number of members. */
    public int getSize() throws MPIException {
        return API.local("getSize", () -> members("the group", this).size());
    }

    /** This rank's number here, or {@link MPI#UNDEFINED} if it is no member. */
    public int getRank() throws MPIException {
        int self = API.rank("getRank").world().ownRank();
        return API.local("getRank", () -> members("the group", this).rankOf(self));
    }

    @Override
    public void free() throws MPIException {
        API.local("free", () -> members("the group", this));
        close();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void close() {
        if (this != EMPTY) {
            members = null;
        }
    }

    /** Whether this has been freed. */
    public boolean isNull() {
        return members == null;
    }

    /** The numbers in {@code group2} of some ranks of {@code group1}; {@link MPI#UNDEFINED} for those not in it. */
    public static int[] translateRanks(Group group1, int[] ranks, Group group2) throws MPIException {
        return API.local(
                "translateRanks", () -> Groups.translate(members("group1", group1), ranks, members("group2", group2)));
    }

    /** Gives {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Group group1, Group group2) throws MPIException {
        return API.local(
                "compare",
                () -> Groups.compare(members("group1", group1), members("group2", group2))
                        .ordinal());
    }

    /** The members of the first group, followed by those that only the second has. */
    public static Group union(Group group1, Group group2) throws MPIException {
        return combine("union", group1, group2, Groups::union);
    }

    /** The members of both groups, in the order of the first. */
    public static Group intersection(Group group1, Group group2) throws MPIException {
        return combine("intersection", group1, group2, Groups::intersection);
    }

    /** The members that only the first group has. */
    public static Group difference(Group group1, Group group2) throws MPIException {
        return combine("difference", group1, group2, Groups::difference);
    }

    /** The given ranks, in the given order. */
    public Group incl(int[] ranks) throws MPIException {
        return derive("incl", all -> Groups.include(all, ranks));
    }

    /** All but the given ranks. */
    public Group excl(int[] ranks) throws MPIException {
        return derive("excl", all -> Groups.exclude(all, ranks));
    }

    /** As {@link #incl}, with each row giving a first rank, a last one and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return derive("rangeIncl", all -> Groups.includeRanges(all, ranges));
    }

    /** As {@link #excl}, with each row giving a first rank, a last one and a stride. */
    public Group rangeExcl(int[][] ranges) throws MPIException {
        return derive("rangeExcl", all -> Groups.excludeRanges(all, ranges));
    }

    private static Group combine(
            String call, Group group1, Group group2, BinaryOperator<org.braidmpi.runtime.comm.Group> operation)
            throws MPIException {
        return API.local(call, () -> new Group(operation.apply(members("group1", group1), members("group2", group2))));
    }

    private Group derive(String call, UnaryOperator<org.braidmpi.runtime.comm.Group> operation) throws MPIException {
        return API.local(call, () -> new Group(operation.apply(members("the group", this))));
    }
}
