package org.braidmpi.collectives.schedule;

import java.util.Arrays;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;

/**
 * One rank's steps in one collective. Steps are taken in order; sends and receives only start, and {@link #await}
 * waits for all that have. Between two ranks, sends meet receives in the order of their steps. A schedule is written
 * again for each call into the same array, and can be run any number of times.
 */
public final class Schedule {
    static final int SEND = 0;
    static final int RECEIVE = 1;
    static final int AWAIT = 2;
    static final int COPY = 3;
    static final int REDUCE = 4;
    static final int HOST_ARRIVE = 5;
    static final int HOST_BCAST = 6;
    static final int HOST_REDUCE = 7;

    /** A step's words: its action and a rank or a count, a size, and three operands. */
    private static final int WORDS = 5;

    private static final int TEMPORARY_ALIGNMENT = 64;

    private long[] steps = new long[8 * WORDS];
    private int length;
    private boolean transfersOpen;
    private long temporaryInUse;
    private long temporaryBytes;
    private Shortfall shortfall = Shortfall.WRONG;
    private long longestHostStage = -1;
    private int hostStagesLeft;

    /** What it means when a message is shorter than its receive. MPI forbids it, but programs get away with it. */
    public enum Shortfall {
        /** Data would be misplaced or made up, so it is an error. */
        WRONG,
        /** Each receive is the end of its data's way. */
        HARMLESS,
        /** The sends pass on what the one receive brought, and shrink with it. */
        PASSED_ON
    }

    public void clear() {
        length = 0;
        transfersOpen = false;
        temporaryInUse = 0;
        temporaryBytes = 0;
        shortfall = Shortfall.WRONG;
    }

    public void setShortfall(Shortfall shortfall) {
        this.shortfall = shortfall;
    }

    /** Allows what is written next so many steps in the shared memory of this host, of up to so many bytes each. */
    public void allowHostStages(int count, long longest) {
        hostStagesLeft = count;
        longestHostStage = longest;
    }

    /** As {@link #hostBcast}: after it, the host's first rank knows that all its ranks have come. */
    public boolean hostArrive() {
        return hostStage(HOST_ARRIVE, 0, 0, Place.TEMPORARY, Place.TEMPORARY);
    }

    /**
     * A bcast among this host's ranks, in one step that waits for the open transfers and then for those ranks. It
     * returns false, and adds nothing, if that is not {@linkplain #allowHostStages allowed}. {@code root} counts within
     * the host.
     */
    public boolean hostBcast(int root, long place, long bytes) {
        return hostStage(HOST_BCAST, root, bytes, place, place);
    }

    /** As {@link #hostBcast}. */
    public boolean hostReduce(int root, long in, long out, long bytes) {
        return hostStage(HOST_REDUCE, root, bytes, in, out);
    }

    private boolean hostStage(int action, int root, long bytes, long in, long out) {
        if (hostStagesLeft == 0 || bytes > longestHostStage) {
            return false;
        }
        hostStagesLeft--;
        await();
        add(action, root, bytes, in, out, 0);
        return true;
    }

    public void sendEvenIfEmpty(Team team, int to, long place, long bytes) {
        transfer(SEND, team.member(to), place, bytes);
    }

    public void receiveEvenIfEmpty(Team team, int from, long place, long bytes) {
        transfer(RECEIVE, team.member(from), place, bytes);
    }

    /** Sends nothing if there are no bytes. */
    public void send(Team team, int to, long place, long bytes) {
        if (bytes > 0) {
            transfer(SEND, team.member(to), place, bytes);
        }
    }

    /** Expects nothing if there are no bytes. */
    public void receive(Team team, int from, long place, long bytes) {
        if (bytes > 0) {
            transfer(RECEIVE, team.member(from), place, bytes);
        }
    }

    /** Sends an empty message. */
    public void signal(Team team, int to) {
        transfer(SEND, team.member(to), Place.TEMPORARY, 0);
    }

    public void expectSignal(Team team, int from) {
        transfer(RECEIVE, team.member(from), Place.TEMPORARY, 0);
    }

    public void await() {
        if (transfersOpen) {
            transfersOpen = false;
            add(AWAIT, 0, 0, 0, 0, 0);
        }
    }

    /** The target may overlap the source if it lies below it. */
    public void copy(long from, long to, long bytes) {
        if (from != to) {
            copy(from, 0, to, 0, bytes, 1);
        }
    }

    /** Copies several runs, each so many bytes after the one before. */
    public void copy(long from, int fromStride, long to, int toStride, long bytes, int runs) {
        if (bytes > 0 && runs > 0) {
            add(COPY, runs, bytes, from, to, (long) fromStride << 32 | Integer.toUnsignedLong(toStride));
        }
    }

    /** Sets {@code out} to {@code left op right}, where {@code left} stems from the lower ranks. */
    public void reduce(long left, long right, long out, long bytes) {
        if (bytes > 0) {
            add(REDUCE, 0, bytes, left, right, out);
        }
    }

    /** Scratch space, until {@link #releaseTo} an earlier mark. */
    public long temporary(long bytes) {
        long place = Place.TEMPORARY + temporaryInUse;
        temporaryInUse += (bytes + TEMPORARY_ALIGNMENT - 1) & -TEMPORARY_ALIGNMENT;
        temporaryBytes = Math.max(temporaryBytes, temporaryInUse);
        return place;
    }

    public long mark() {
        return temporaryInUse;
    }

    /** Waits for the open transfers, and takes back the scratch space given since the mark. */
    public void releaseTo(long mark) {
        await();
        temporaryInUse = mark;
    }

    public int length() {
        return length;
    }

    public long temporaryBytes() {
        return temporaryBytes;
    }

    Shortfall shortfall() {
        return shortfall;
    }

    int action(int step) {
        return (int) steps[step * WORDS];
    }

    /** The rank of a transfer, the root of a stage, or the runs of a copy. */
    int number(int step) {
        return (int) (steps[step * WORDS] >>> 32);
    }

    long bytes(int step) {
        return steps[step * WORDS + 1];
    }

    long operand(int step, int index) {
        return steps[step * WORDS + 2 + index];
    }

    private void transfer(int action, int member, long place, long bytes) {
        transfersOpen = true;
        add(action, member, bytes, place, 0, 0);
    }

    private void add(int action, int number, long bytes, long first, long second, long third) {
        int at = length++ * WORDS;
        if (at == steps.length) {
            steps = Arrays.copyOf(steps, 2 * at);
        }
        steps[at] = (long) number << 32 | action;
        steps[at + 1] = bytes;
        steps[at + 2] = first;
        steps[at + 3] = second;
        steps[at + 4] = third;
    }
}
