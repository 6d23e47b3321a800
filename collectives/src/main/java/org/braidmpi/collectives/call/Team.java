package org.braidmpi.collectives.call;

import org.jspecify.annotations.Nullable;

/** Some ranks of a communicator, numbered from 0, among which an algorithm runs. */
public final class Team {
    /** The {@link #rank()} of one who is no member. */
    public static final int OUTSIDE = -1;

    private final int @Nullable [] members;
    private final int first;
    private final int size;
    private int rank;
    private int replaced = OUTSIDE;
    private int replacement;

    /** The members are {@code size} entries of the array from {@code first} on, or with no array those numbers. */
    Team(int @Nullable [] members, int first, int size, int rank) {
        this.members = members;
        this.first = first;
        this.size = size;
        this.rank = rank;
    }

    public int size() {
        return size;
    }

    /** This rank's number in the team. */
    public int rank() {
        return rank;
    }

    /** A member's rank in the communicator. The ranks of a remote group follow those of the local one. */
    public int member(int index) {
        if (index == replaced) {
            return replacement;
        }
        return members == null ? first + index : members[first + index];
    }

    /** The index that lies so many places after another, going round; the distance may be down to minus the size. */
    public int after(int index, int distance) {
        return (index + distance + size) % size;
    }

    Team with(int index, int member, int ownRank) {
        replaced = index;
        replacement = member;
        rank = ownRank;
        return this;
    }
}
