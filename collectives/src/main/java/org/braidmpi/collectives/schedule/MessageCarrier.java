package org.braidmpi.collectives.schedule;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.call.Call;

/**
 * Carries a schedule's messages: the PML, or a simulator. It points a cursor at the data with {@link
 * ScheduleRunner#bind}, and reports the end of each transfer to the runner, perhaps before the call that started it
 * returns.
 */
public interface MessageCarrier {
    /** {@code member} is a rank of the communicator; those of a remote group follow the local ones. */
    void send(int member, long place, long bytes);

    void receive(int member, long place, long bytes);

    /**
     * Only for a schedule that was {@linkplain Schedule#allowHostStages allowed} stages: a call among the host's ranks.
     */
    default Call prepareStage(CollectiveKind kind, int root) {
        throw new UnsupportedOperationException();
    }

    /** Runs that call to its end, and returns the bytes that it brought if it is a bcast. */
    default long runStage(int number) {
        throw new UnsupportedOperationException();
    }
}
