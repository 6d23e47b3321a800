package org.braidmpi;

/**
 * A value, with the rank that sent it and its tag.
 *
 * @param value null if null was sent, or the source was {@link Communicator#NO_RANK}
 */
public record Received<T>(T value, int source, int tag) {}
