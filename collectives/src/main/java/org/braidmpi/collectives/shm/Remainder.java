package org.braidmpi.collectives.shm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** The blocks of a call that were too long for {@link SharedBlocks}. Each goes straight to its reader as a message. */
public final class Remainder {
    /** Whether this rank's blocks are among them. */
    boolean sends;

    /** The bytes of the block that this rank gives itself, if that is still to be copied. */
    long ownBytes;

    private final int[] writers;
    private int count;
    private boolean oneBlock;

    Remainder(int ranks) {
        writers = new int[ranks];
    }

    void clear(boolean sameForAllReaders) {
        oneBlock = sameForAllReaders;
        sends = false;
        ownBytes = 0;
        count = 0;
    }

    void expect(int writer) {
        writers[count++] = writer;
    }

    boolean isEmpty() {
        return !sends && count == 0;
    }

    /** Even an empty block is sent, so that a rank which expects more, or less, does not wait or go on unwarned. */
    public void write(Schedule s, Call call) {
        Team team = call.team();
        boolean scatters = call.kind().scatters();
        s.clear();
        s.setShortfall(Schedule.Shortfall.HARMLESS);
        for (int i = 0; i < count; i++) {
            int block = scatters ? 0 : writers[i];
            s.receiveEvenIfEmpty(
                    team,
                    writers[i],
                    call.receive().place(block),
                    call.receive().bytes(block));
        }
        for (int shift = 1; sends && shift < team.size(); shift++) {
            int reader = team.after(team.rank(), shift);
            if (!oneBlock) {
                s.sendEvenIfEmpty(
                        team, reader, call.send().place(reader), call.send().bytes(reader));
            } else if (!call.kind().hasRoot() || reader == call.root()) {
                int block = call.inPlace() ? team.rank() : 0;
                s.sendEvenIfEmpty(
                        team, reader, call.input().place(block), call.input().bytes(block));
            }
        }
        s.copy(
                call.send().place(oneBlock ? 0 : team.rank()),
                call.receive().place(scatters ? 0 : team.rank()),
                ownBytes);
    }
}
