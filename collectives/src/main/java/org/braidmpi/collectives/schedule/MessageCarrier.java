package org.braidmpi.collectives.schedule;

/**
 * Carries a schedule's messages: the PML, or a simulator. It points a cursor at the data with {@link
 * ScheduleRunner#bind}, and reports the end of each transfer to the runner, perhaps before the call that started it
 * returns.
 */
public interface MessageCarrier {
    /** {@code member} is a rank of the communicator; those of a remote group follow the local ones. */
    void send(int member, long place, long bytes);

    void receive(int member, long place, long bytes);
}
